package incident_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/daubert-dfir/daubert/internal/testkit/corpus"
	"github.com/daubert-dfir/daubert/internal/testkit/scenetest"
)

const scanner = "198.51.100.200"

// site writes an access log. IIS's has no sizes, and the common format no referrers.
type site struct {
	*scenetest.Scene
	format string
}

func (s site) request(client, line string, status, size int, referrer string) {
	method, url, _ := strings.Cut(line, " ")
	url = strings.ReplaceAll(url, " ", "%20")
	if referrer != "-" {
		referrer = "https://shop.example" + referrer
	}
	text := fmt.Sprintf(`%s - - [%s] "%s %s HTTP/1.1" %d %d`, client, s.Now.Format("02/Jan/2006:15:04:05 -0700"), method, url, status, size)
	switch page, query, _ := strings.Cut(url+"?-", "?"); s.format {
	case "combined":
		text += ` "` + referrer + `" "Mozilla/5.0"`
	case "iis":
		text = fmt.Sprintln(s.Now.Format(time.DateTime), client, method, page, strings.TrimSuffix(query, "?-"), referrer, status)
	}
	s.Append("logs/access.log", []byte(strings.TrimSpace(text)+"\n"))
}

// byHand sends requests that are each answered with a size, twenty seconds apart.
func (s site) byHand(client string, linesAndSizes ...any) {
	for i := 0; i < len(linesAndSizes); i += 2 {
		s.request(client, linesAndSizes[i].(string), 200, linesAndSizes[i+1].(int), "-")
		s.Wait(20 * time.Second)
	}
}

// newSite has had two days of customers, an administrator, a partner's calls and a scan, of which the site answered some.
func newSite(format string) site {
	s, random := site{scenetest.New(false), format}, rand.New(rand.NewPCG(1, 2))
	if format == "iis" {
		s.Append("logs/access.log", []byte("#Fields: date time c-ip cs-method cs-uri-stem cs-uri-query cs(Referer) sc-status\n"))
	}
	for i := range 48 {
		customer := fmt.Sprint("192.0.2.", i+1)
		s.request(customer, "GET /index.php", 200, 9000+random.IntN(50), "-")
		s.request(customer, "GET /css/site.css", 200, 700, "/index.php")
		s.request(customer, fmt.Sprint("GET /item.php?id=", i), 200, 4000+random.IntN(3000), "/index.php")
		s.request(customer, "POST /profile.php", 200, 3000+random.IntN(500), "/index.php")
		s.request(customer, "GET /ping.php?host=a.example", 200, 2000, "/index.php")
		s.request("198.51.100.10", "POST /hooks/paid.php", 200, 2+i%3, "-")
		s.request(office, "GET /admin/orders.php", 200, 5000+random.IntN(9000), "/index.php")
		s.request(office, "POST /admin/orders.php", 200, 5000+random.IntN(9000), "/admin/orders.php")
		s.Wait(time.Hour)
	}
	for i := range 40 {
		s.request(scanner, fmt.Sprintf("GET /%d/.env", i), 404, 200, "-")
	}
	for i, line := range []string{
		"GET /item.php?id=1;cat /etc/passwd", "GET /item.php?id=../../../etc/passwd", "GET /item.php?id=1 union select 1", "GET /item.php?cmd=id",
		"POST /profile.php", "GET /uploads/shell.php", "GET /wso.php", "GET /c99.php", "GET /images/x.php",
	} {
		s.request(scanner, line, 200, 900*(i+1), "-")
	}
	for range 30 {
		s.request(scanner, "POST /wp-login.php", 200, 1500, "-")
	}
	s.Wait(time.Hour)
	return s
}

func TestScansAndOrdinaryUseOfASiteAreNoIncident(t *testing.T) {
	for _, format := range []string{"combined", "common", "iis"} {
		s := newSite(format)
		s.byHand(intruder, "GET /item.php?id=1;whoami", 4100, "GET /item.php?id=1;uname -a", 4102, "GET /item.php?id=1;cat /etc/hosts", 4108)
		for i, query := range []string{"s=../../../a", "a=php://input", "c=${jndi:a}"} { // a brief scan of a page whose length varies
			s.request("198.51.100.201", "GET /index.php?"+query, 200, 9000+500*i, "-")
		}
		s.request(office, "POST /manager/html/upload", 200, 20000, "-")
		s.request(office, "GET /crm/login.jsp", 200, 1200, "-")
		s.request(office, "GET /crm/crm.css", 200, 300, "-")
		s.byHand(office, "POST /crm/login.jsp", 1300, "POST /crm/login.jsp", 1350, "POST /crm/login.jsp", 1700, "POST /crm/login.jsp", 4000)
		s.request(office, "POST /wp-admin/update.php?action=upload-plugin", 200, 20000, "-")
		s.byHand(office, "POST /wp-admin/a.php", 20, "POST /wp-admin/a.php", 1350, "POST /wp-admin/a.php", 1700, "POST /wp-admin/a.php", 4000)
		triage(t, s.Scene).wantNothingFound()
	}
}

func TestWebIntrusions(t *testing.T) {
	for name, c := range map[string]struct {
		formats, entry, shell string
		attack                func(s site)
	}{
		"upload, then use": {"combined iis", "/profile.php", "/uploads/me.php", func(s site) {
			s.byHand(intruder, "POST /profile.php", 3100, "GET /uploads/me.php?0=aWQ", 54)
		}},
		"a shell that came another way": {"common iis", "Cannot be determined", "/lib/conf.php", func(s site) {
			s.byHand(intruder, "GET /lib/conf.php?x=whoami", 9, "GET /lib/conf.php?x=uname -a", 120, "GET /lib/conf.php?x=ls -la", 900,
				"GET /lib/conf.php?x=cat /etc/passwd", 2100)
		}},
		"a product's flaw, then a shell": {"iis", "/ecp/y.js", "/ecp/auth/help.aspx", func(s site) {
			s.byHand(intruder, "POST /ecp/y.js", 0)
			for range 4 {
				s.byHand(intruder, "POST /ecp/auth/help.aspx", 0)
			}
		}},
		"a plug-in, then one command": {"common", "/wp-admin/update.php", "/wp-content/plugins/seo/seo.php", func(s site) {
			s.byHand(intruder, "POST /wp-admin/update.php?action=upload-plugin", 9000, "GET /wp-content/plugins/seo/seo.php?cmd=id", 54)
		}},
		"command injection": {"combined", "exploiting the web page /ping.php", "", func(s site) {
			s.byHand(intruder, "GET /ping.php?host=a;id", 2054, "GET /ping.php?host=a;ls -la", 2900, "GET /ping.php?host=a;cat /etc/passwd", 4100)
		}},
		"traversal": {"common", "exploiting the web page /item.php", "", func(s site) {
			s.byHand(intruder, "GET /item.php?id=../../../etc/passwd", 6100, "GET /item.php?id=../../../etc/hosts", 4200,
				"GET /item.php?id=../../../var/www/db.php", 4900)
		}},
		"SQL injection": {"iis", "exploiting the web page /item.php", "", func(s site) {
			s.byHand(intruder, "GET /item.php?id=0 union select table_name from information_schema.tables", 0,
				"GET /item.php?id=0 union select column_name from information_schema.columns where table_name='users'", 0)
		}},
		"a guessed password": {"combined", "guessing a password at the web page /wp-login.php", "", func(s site) {
			for range 25 {
				s.request(intruder, "POST /wp-login.php", 200, 1500, "-")
			}
			s.Wait(time.Second)
			s.request(intruder, "POST /wp-login.php", 302, 0, "-")
			s.Wait(time.Minute)
			s.byHand(intruder, "GET /wp-admin/", 30000)
		}},
	} {
		for format := range strings.FieldsSeq(c.formats) {
			t.Run(name+" in "+format, func(t *testing.T) {
				s := newSite(format)
				c.attack(s)
				told := triage(t, s.Scene)
				told.wantIncidents(1)
				told.wantIn(told.question("entry").Short, c.entry)
				told.wantIn(told.indicators(), intruder)
				told.wantNotIn(told.indicators()+told.story(), scanner, office, "192.0.2.")
				if has := strings.Contains(told.answer("persistence"), "web shell "+c.shell); has != (c.shell != "") {
					told.errorf("the footholds are: %s", told.answer("persistence"))
				}
			})
		}
	}
}

func TestANewScriptThatOneClientWorksIsALead(t *testing.T) {
	s := newSite("combined")
	s.byHand(intruder, "POST /lib/db.php", 12, "POST /lib/db.php", 340, "POST /lib/db.php", 9000, "POST /lib/db.php", 77)
	c := triage(t, s.Scene)
	c.wantIncidents(0)
	c.wantIn(c.answer("compromise"), "Possibly", "Script that only a few clients use")
}

func TestTomcatsUploadsAndWebShell(t *testing.T) {
	c := triageFolder(t, corpus.Path(t, "intrusions", "web-tomcat-webshell", "logs"))
	c.wantIncidents(1)
	c.wantIn(c.answer("entry"), "/manager/html/upload", "192.168.105.76", "admin")
	c.wantIn(c.answer("persistence"), "web shell /error/cmd.jsp")
	c.wantIn(c.answer("tools"), "cmd.jsp\n", "Used as a web shell: /error/cmd.jsp")
	c.wantIn(c.remediation(), "Isolate the web server (logs)", "Block 192.168.105.76")
	c.wantNotIn(c.story()+c.indicators()+c.answer("persistence"), "192.168.105.83", "192.168.105.64", "192.168.153.46", "web shell /manager")
	if result := c.audit(); !result.Verified {
		t.Error(result.Failures)
	}
}

func TestWordPressInstallerEditorAndDroppedScript(t *testing.T) {
	c := triageFolder(t, corpus.Path(t, "intrusions", "web-wordpress", "logs"))
	c.wantIncidents(1)
	c.wantIn(c.answer("entry"), "/wp-admin/install.php")
	c.wantIn(c.answer("persistence"), "web shell /wp-content/themes/twentyseventeen/DDC")
	c.wantIn(c.story(), "theme-editor.php")
}
