package bundle

import (
	"bytes"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"time"

	"github.com/digitorus/pkcs7"
	"github.com/digitorus/timestamp"

	"github.com/daubert-dfir/daubert/internal/app/audit"
	"github.com/daubert-dfir/daubert/internal/base/bounded"
)

const (
	// timestampName holds an RFC 3161 response whose message imprint is the ledger's head.
	timestampName    = "timestamp.tsr"
	maxTimestamp     = 1 << 20
	timestampTimeout = time.Minute
)

// requestTimestamp has an authority sign a head. The head's hash is all that it is sent.
func requestTimestamp(ctx context.Context, authority, head string) ([]byte, error) {
	imprint, err := hex.DecodeString(head)
	if err != nil {
		return nil, err
	}
	nonce := new(big.Int).SetBytes([]byte(rand.Text()[:15]))
	query, err := (&timestamp.Request{HashAlgorithm: crypto.SHA256, HashedMessage: imprint, Certificates: true, Nonce: nonce}).Marshal()
	if err != nil {
		return nil, err
	}
	reply, err := post(ctx, authority, query)
	if err != nil {
		return nil, err
	}
	token, _, err := readTimestamp(reply, head)
	if err == nil && (token.Nonce == nil || token.Nonce.Cmp(nonce) != 0) {
		err = errors.New("it answers another request")
	}
	return reply, err
}

func post(ctx context.Context, address string, query []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(query))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/timestamp-query")
	// Only the address that the examiner gave is contacted.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := (&http.Client{Timeout: timestampTimeout, CheckRedirect: stay}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %s", response.Status)
	}
	return bounded.ReadAll(response.Body, maxTimestamp)
}

// readTimestamp checks a reply's signature and that it is of head. Whether to trust its signer is the caller's question.
func readTimestamp(reply []byte, head string) (token *timestamp.Timestamp, signer *x509.Certificate, err error) {
	if token, err = timestamp.ParseResponse(reply); err != nil {
		return nil, nil, fmt.Errorf("it is no sound RFC 3161 timestamp: %w", err)
	}
	signed, err := pkcs7.Parse(token.RawToken)
	if err != nil {
		return nil, nil, err
	}
	// The library checks the signature only if the certificate comes with it.
	signer = signed.GetOnlySigner()
	switch {
	case signer == nil:
		err = errors.New("it lacks its signer's certificate")
	case !slices.Contains(signer.ExtKeyUsage, x509.ExtKeyUsageTimeStamping):
		err = errors.New("its signer's certificate is not for timestamps")
	case token.HashAlgorithm != crypto.SHA256 || hex.EncodeToString(token.HashedMessage) != head:
		err = errors.New("it is not of this ledger's head")
	}
	return token, signer, err
}

// checkTimestamp trusts the authorities that roots vouch for. Without those it asks the system's, and only notes a stranger.
func (o *opened) checkTimestamp(result *audit.Result, roots *x509.CertPool) {
	if o.timestamp == nil {
		if roots != nil {
			o.fail("it has no timestamp, and --timestamp-ca asks for one")
		}
		return
	}
	token, signer, err := readTimestamp(o.timestamp, o.Head)
	if err != nil {
		o.fail("%s: %v", timestampName, err)
		return
	}
	trust := x509.VerifyOptions{
		Roots: roots, Intermediates: x509.NewCertPool(), CurrentTime: token.Time, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping},
	}
	for _, certificate := range token.Certificates {
		trust.Intermediates.AddCert(certificate)
	}
	_, err = signer.Verify(trust)
	result.Timestamp = &audit.Timestamp{Time: token.Time.UTC(), Authority: signer.Subject.String(), Trusted: err == nil}
	if err != nil && roots != nil {
		o.fail("%s was not signed under --timestamp-ca: %v", timestampName, err)
	} else if err != nil {
		result.Notes = append(result.Notes, "the timestamp's authority is not one that this system trusts, and anyone can run one. "+
			"Give its root certificate with --timestamp-ca")
	}
}
