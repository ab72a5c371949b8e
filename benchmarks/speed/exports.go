package main

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/daubert-dfir/daubert/benchmarks/internal/meter"
	"github.com/daubert-dfir/daubert/internal/artifact/record"
	"github.com/daubert-dfir/daubert/internal/format/evtx"
)

// timeExports triages real events as other tools export them. No event is repeated.
func timeExports(folder, work string, only *regexp.Regexp) error {
	fmt.Println("| Export | MB | Wall (s) | CPU (s) | Peak (MB) | MB a CPU-second |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, export := range []struct {
		name, from string
		write      func(from, to string) error
	}{
		{"evtxecmd", "cases", writeEvtxECmd},
		{"nxlog", "more-formats/event-exports/nxlog", func(from, to string) error { return os.CopyFS(to, os.DirFS(from)) }},
		{"operations", "operations", unpackJSON},
	} {
		if !only.MatchString(export.name) {
			continue
		}
		to := filepath.Join(folder, export.name)
		if err := os.Mkdir(to, 0o755); err != nil {
			return err
		}
		if err := export.write(filepath.Join(*meter.Corpus, export.from), to); err != nil {
			return err
		}
		if err := timeExport(to, work); err != nil {
			return err
		}
	}
	return nil
}

func timeExport(folder, work string) error {
	size, err := sizeOf(folder)
	if err != nil {
		return err
	}
	forgetOwnPeak()
	name := filepath.Base(folder)
	triage := contender{name: name, commands: [][]string{{*meter.Daubert, "triage", folder, "--case", filepath.Join(work, name+".case")}}}
	f, err := triage.run(work, false)
	if err != nil {
		return err
	}
	megabytes := float64(size) / 1e6
	fmt.Printf("| %s | %.0f | %.1f | %.1f | %d | %.0f |\n",
		name, megabytes, f.wall.Seconds(), f.cpu.Seconds(), f.peak>>20, megabytes/f.cpu.Seconds())
	return nil
}

func sizeOf(folder string) (size int64, err error) {
	err = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size, err
}

// unpackJSON takes the recordings out of their archives, so that inflating them is not timed.
func unpackJSON(from, to string) error {
	archives, err := filepath.Glob(filepath.Join(from, "*.zip"))
	for i := 0; err == nil && i < len(archives); i++ {
		err = unpack(archives[i], filepath.Join(to, strings.TrimSuffix(filepath.Base(archives[i]), ".zip")))
	}
	return err
}

func unpack(path, to string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	names, err := fs.Glob(archive, "*.json") // some also hold packet captures
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := copyFile(archive, name, filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

// writeEvtxECmd writes the logs under a folder as one CSV file in EvtxECmd's layout, without the columns that its maps fill.
func writeEvtxECmd(from, to string) error {
	logs, err := findLogs(from)
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(to, "EvtxECmd_Output.csv"))
	if err != nil {
		return err
	}
	out := csv.NewWriter(file)
	err = out.Write(strings.Fields(`RecordNumber EventRecordId TimeCreated EventId Level Provider Channel ProcessId ThreadId Computer
		ChunkNumber UserId SourceFile Keywords Payload`))
	for i := 0; err == nil && i < len(logs); i++ {
		name := `C:\Windows\System32\winevt\Logs\` + filepath.Base(logs[i])
		err = eachEvent(logs[i], func(e *evtx.Event) error { return out.Write(evtxecmdRow(e, name)) })
	}
	out.Flush()
	return errors.Join(err, out.Error(), file.Close())
}

func eachEvent(path string, visit func(*evtx.Event) error) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	log, err := evtx.Open(bytes.NewReader(content), int64(len(content)))
	for index, decoder := 0, evtx.NewDecoder(); err == nil && index < log.Chunks(); index++ {
		_, err = decoder.Chunk(log, index, visit)
	}
	return err
}

var levelNames = map[string]string{"0": "LogAlways", "1": "Critical", "2": "Error", "3": "Warning", "4": "Info", "5": "Verbose"}

func evtxecmdRow(e *evtx.Event, file string) []string {
	get := func(name string) string { return record.Get(e, name) }
	return []string{
		fmt.Sprint(e.HeaderID), get("EventRecordID"), e.Time().UTC().Format("2006-01-02 15:04:05.0000000"), get("EventID"),
		levelNames[get("Level")], get("Provider_Name"), get("Channel"), get("Execution_ProcessID"), get("Execution_ThreadID"), get("Computer"),
		fmt.Sprint((e.Offset - evtx.HeaderSize) / evtx.ChunkSize), get("Security_UserID"), file, get("Keywords"), evtxecmdPayload(e),
	}
}

func evtxecmdPayload(e *evtx.Event) string {
	type data struct {
		Name string `json:"@Name"`
		Text string `json:"#text,omitempty"`
	}
	all := []data{}
	for i := range e.Len() {
		if evtx.IsSystemField(e.Name(i)) {
			continue
		}
		for _, text := range record.Items(e, i) {
			all = append(all, data{strings.TrimPrefix(e.Name(i), evtx.ShadowPrefix), text})
		}
	}
	payload, _ := json.Marshal(all) // it holds only strings
	return `{"EventData":{"Data":` + string(payload) + `}}`
}
