package batch

import "testing"

func TestArgumentsStayTextForCmd(t *testing.T) {
	for arg, want := range map[string]string{
		"@acme/db@1.2":            `@acme/db@1.2`,
		"":                        `""`,
		"Authorization: Bearer x": `"Authorization: Bearer x"`,
		"a&calc|b>c^(d)!e!":       `"a&calc|b>c^(d)!e!"`,
		"a=b,c;d":                 `"a=b,c;d"`,
		`{"k":"a&b"}`:             `"{""k"":""a&b""}"`,
		`C:\My Files\`:            `"C:\My Files\\"`,
		`a\"b`:                    `"a\\""b"`,
		"%PATH%":                  `"%%cd:~,%PATH%%cd:~,%"`,
	} {
		got, err := CommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", arg})
		if want := `cmd.exe /e:on /v:off /d /s /c ""C:\Program Files\nodejs\npx.cmd" -y ` + want + `"`; got != want || err != nil {
			t.Errorf("%q: got %s, %v\nwant %s", arg, got, err, want)
		}
	}
	if got, err := CommandLine("a.cmd", []string{"a\r\ncalc"}); err == nil {
		t.Errorf("a line break gave %q", got)
	}
}
