package telemetry

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// WriteCSV writes the report's rows under a header.
func (r Report) WriteCSV(w io.Writer) error {
	const header = "connector tool host scope calls errors p50Ms p95Ms bytesIn bytesOut tokensIn tokensOut definitionTokens"
	records := [][]string{strings.Fields(header)}
	whole := func(n int64) string { return strconv.FormatInt(n, 10) }
	decimal := func(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
	for _, row := range r.Rows {
		records = append(records, []string{
			cell(row.Connector), cell(row.Tool), cell(row.Host), cell(row.Scope),
			whole(row.Calls), whole(row.Errors), decimal(row.P50Ms), decimal(row.P95Ms),
			whole(row.BytesIn), whole(row.BytesOut), whole(row.TokensIn), whole(row.TokensOut), whole(row.DefinitionTokens),
		})
	}
	return csv.NewWriter(w).WriteAll(records)
}

// cell keeps a name that a server chose from being a formula, a number or a
// terminal's control sequence. Where ";" is the list separator, a spreadsheet
// starts a new cell after one.
func cell(name string) string {
	var b strings.Builder
	start := true
	for _, r := range name {
		if start && !unicode.IsLetter(r) && r != '_' {
			b.WriteByte('\'')
		}
		start = r == ';'
		if unicode.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
