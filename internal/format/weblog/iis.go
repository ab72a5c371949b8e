package weblog

import (
	"strings"
	"time"
)

// readIIS reads the fixed columns of IIS's own format. Their stamp is local, and written as the host writes dates.
func (r *Reader) readIIS(line string) (request Request, found bool) {
	const columns = 15
	values := strings.SplitN(strings.TrimSuffix(strings.TrimSpace(line), ","), ", ", columns)
	if len(values) != columns || !strings.HasPrefix(values[4], "W3SVC") {
		return request, false
	}
	for i := range values {
		values[i] = orNothing(values[i])
	}
	request = Request{
		Client: values[0], User: values[1], Site: values[4], Computer: values[5], ServerAddress: values[6], Size: values[9],
		Status: values[10], Method: values[12], Path: values[13], Query: values[14], Local: true,
		Rest: "time-taken=" + values[7] + " cs-bytes=" + values[8] + " sc-win32-status=" + values[11],
	}
	stamp := strings.NewReplacer(".", "/", "-", "/").Replace(values[2]) + " " + values[3]
	for _, layout := range []string{"1/2/2006", "1/2/06", "2006/1/2", "2/1/2006", "2/1/06"} {
		at, err := time.Parse(layout+" 15:04:05", stamp)
		// The day in the file's name tells which of two readings is meant.
		if err == nil && (!found || at.Sub(r.Day).Abs() < request.Time.Sub(r.Day).Abs() && !r.Day.IsZero()) {
			request.Time, found = at, true
		}
	}
	return request, found
}
