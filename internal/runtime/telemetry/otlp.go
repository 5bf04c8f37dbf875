package telemetry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/resource"
)

// ExportOTLP sends the usage as metrics over OTLP/HTTP. An endpoint without a
// path gets the standard one. The exporter reads headers and certificates from
// the OTEL_EXPORTER_OTLP_* variables.
func (u *Usage) ExportOTLP(ctx context.Context, endpoint string) error {
	target, err := url.Parse(endpoint)
	// The exporter would fall back to an endpoint of its own, and drop a password or a query.
	isHTTP := err == nil && target.Host != "" && (target.Scheme == "http" || target.Scheme == "https")
	if !isHTTP || target.User != nil || target.RawQuery != "" {
		return errors.New("the endpoint must be a URL such as http://localhost:4318, " +
			"with credentials in OTEL_EXPORTER_OTLP_HEADERS")
	}
	if target.Path == "" || target.Path == "/" {
		target.Path = "/v1/metrics"
	}
	who, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "mcpform")),
		resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return err
	}
	exporter, err := otlpmetrichttp.New(ctx, otlpmetrichttp.WithEndpointURL(target.String()),
		otlpmetrichttp.WithRetry(otlpmetrichttp.RetryConfig{Enabled: false}))
	if err != nil {
		return err
	}
	err = exporter.Export(ctx, &metricdata.ResourceMetrics{Resource: who, ScopeMetrics: []metricdata.ScopeMetrics{{
		Scope:   instrumentation.Scope{Name: "mcpform"},
		Metrics: u.metrics(time.Now()),
	}}})
	if err != nil {
		err = fmt.Errorf("%w; check that a collector takes OTLP over HTTP at %s", err, target)
	}
	return errors.Join(err, exporter.Shutdown(ctx))
}

// metrics are cumulative from u.From, so that sending them twice counts nothing twice.
func (u *Usage) metrics(now time.Time) []metricdata.Metrics {
	rows := u.rows(ByAll)
	points := func(value func(Row) int64) (points []metricdata.DataPoint[int64]) {
		for _, row := range rows {
			points = append(points, metricdata.DataPoint[int64]{
				Attributes: row.attributes(), StartTime: u.From, Time: now, Value: value(row),
			})
		}
		return points
	}
	sum := func(name, unit string, value func(Row) int64) metricdata.Metrics {
		return metricdata.Metrics{Name: "mcpform.tool." + name, Unit: unit, Data: metricdata.Sum[int64]{
			Temporality: metricdata.CumulativeTemporality, IsMonotonic: true, DataPoints: points(value),
		}}
	}
	latency := metricdata.ExponentialHistogram[float64]{Temporality: metricdata.CumulativeTemporality}
	for key, s := range u.calls {
		latency.DataPoints = append(latency.DataPoints, metricdata.ExponentialHistogramDataPoint[float64]{
			Attributes: key.attributes(), StartTime: u.From, Time: now,
			Count: uint64(s.Calls), Sum: float64(s.Micros) / 1e6, Scale: bucketScale, PositiveBucket: s.buckets(),
		})
	}
	return []metricdata.Metrics{
		sum("calls", "{call}", func(r Row) int64 { return r.Calls }),
		sum("errors", "{call}", func(r Row) int64 { return r.Errors }),
		sum("input.size", "By", func(r Row) int64 { return r.BytesIn }),
		sum("output.size", "By", func(r Row) int64 { return r.BytesOut }),
		sum("input.tokens", "{token}", func(r Row) int64 { return r.TokensIn }),
		sum("output.tokens", "{token}", func(r Row) int64 { return r.TokensOut }),
		{Name: "mcpform.tool.duration", Unit: "s", Data: latency},
		{Name: "mcpform.tool.definition.tokens", Unit: "{token}", Data: metricdata.Gauge[int64]{
			DataPoints: points(func(r Row) int64 { return r.DefinitionTokens }),
		}},
	}
}

func (k Key) attributes() attribute.Set {
	return attribute.NewSet(
		attribute.String("mcpform.connector", k.Connector), attribute.String("gen_ai.tool.name", k.Tool),
		attribute.String("mcpform.host", k.Host), attribute.String("mcpform.scope", k.Scope))
}

func (s *stats) buckets() metricdata.ExponentialBucket {
	used := slices.Sorted(maps.Keys(s.Latency))
	if len(used) == 0 {
		return metricdata.ExponentialBucket{}
	}
	counts := make([]uint64, used[len(used)-1]-used[0]+1)
	for _, bucket := range used {
		counts[bucket-used[0]] = uint64(s.Latency[bucket])
	}
	return metricdata.ExponentialBucket{Offset: int32(used[0]), Counts: counts}
}
