package main

import (
	"context"
	"encoding/json"
	"errors"
	"expvar"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

type config struct {
	streams int
	queue   int
	timeout time.Duration
}

var defaults = config{streams: 4, queue: 60, timeout: 2 * time.Second}

// clientTimeout bounds how long a client may take to send its request, and to take the answer.
const clientTimeout = 5 * time.Second

var (
	responses = expvar.NewMap("responses") // by status
	gauges    = expvar.NewMap("search")
)

// A server answers searches of one index.
type server struct {
	config
	index    *index
	admitted chan struct{} // has an element for each search that has a stream or waits for one
	failed   chan error    // gets what stops the server
}

func newServer(x *index, cfg config) *server {
	sv := &server{config: cfg, index: x, admitted: make(chan struct{}, cfg.streams+cfg.queue), failed: make(chan error, 1)}
	dev := x.embeddings.Device()
	gauges.Set("admitted", expvar.Func(func() any { return len(sv.admitted) }))
	gauges.Set("device", expvar.Func(func() any { return dev.Counters() }))
	gauges.Set("memory", expvar.Func(func() any {
		usage, _ := devmem.Usage(dev) // zero after a fault
		return usage
	}))
	return sv
}

// serve answers requests until ctx ends or the device faults, and then finishes those under way.
func (sv *server) serve(ctx context.Context, listener net.Listener) (err error) {
	mux := http.NewServeMux()
	mux.Handle("POST /search", sv)
	mux.Handle("GET /debug/vars", expvar.Handler())
	web := &http.Server{
		Handler:        mux,
		MaxHeaderBytes: 16 << 10,
		ReadTimeout:    clientTimeout,
		WriteTimeout:   2*clientTimeout + sv.timeout,
		IdleTimeout:    time.Minute,
	}
	go func() { sv.fail(web.Serve(listener)) }()
	select {
	case <-ctx.Done():
	case err = <-sv.failed:
	}
	grace, cancel := context.WithTimeout(context.Background(), web.WriteTimeout)
	defer cancel()
	return errors.Join(err, web.Shutdown(grace))
}

func (sv *server) fail(err error) {
	select {
	case sv.failed <- err:
	default:
	}
}

func (sv *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	hits, err := sv.answer(w, r)
	status, body := statusOf(err), map[string]any{"hits": hits}
	if err != nil {
		body = map[string]any{"error": err.Error()}
	}
	if errors.Is(err, driver.ErrFault) { // the device serves nobody until the process has restarted
		sv.fail(err)
	}
	responses.Add(strconv.Itoa(status), 1)
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}

var (
	errBadRequest = errors.New("bad request")
	errBusy       = errors.New("too many searches are waiting")
)

// answer reads the request before it admits it, so that a slow client keeps nobody out.
func (sv *server) answer(w http.ResponseWriter, r *http.Request) ([][]hit, error) {
	queries, err := readQueries(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadRequest, err)
	}
	select {
	case sv.admitted <- struct{}{}:
		defer func() { <-sv.admitted }()
	default:
		return nil, errBusy
	}
	ctx, cancel := context.WithTimeout(r.Context(), sv.timeout)
	defer cancel()
	return sv.index.search(ctx, queries)
}

func statusOf(err error) int {
	const clientLeft = 499 // as nginx logs it
	switch {
	case err == nil:
		return http.StatusOK
	case errors.As(err, new(*http.MaxBytesError)):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout
	case errors.Is(err, errBadRequest):
		return http.StatusBadRequest
	case errors.Is(err, errBusy), errors.Is(err, driver.ErrOutOfMemory):
		return http.StatusServiceUnavailable
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout
	case errors.Is(err, context.Canceled):
		return clientLeft
	}
	return http.StatusInternalServerError
}
