package tool

import (
	"testing"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/triagetest"
)

func TestCapturesAndLogFileAreOfferedWithTheirEvidence(t *testing.T) {
	c, _ := triagetest.Case(t, corpus.Path(t, "formats/pcap/dns-txt-c2.pcap"))
	m := sit(t, c, Options{})
	m.wants("network_traffic", `{"view":"dns","where":["query_type=TXT"]}`, `"kind":"packet_dns"`, `"query_name"`)
	m.wants("network_traffic", `{"view":"connections","where":["destination_port=53"]}`, `"kind":"packet_flow"`, `"bytes_sent"`)
	m.refuses("ntfs_log", `{}`, "no tool named")

	c, _ = triagetest.Case(t, corpus.Path(t, "formats/disk/ntfs.E01"))
	m = sit(t, c, Options{})
	m.wants("ntfs_log", `{}`, `"change":"added"`, `"lsn"`)
	m.refuses("network_traffic", `{}`, "no tool named")
	// The boot sector is in the disk, and compressed in its E01.
	m.wants("search_strings", `{"text":["NTFS    "],"path":"ntfs.E01"}`, `"offset":3`)
	mustVerify(t, c)
}
