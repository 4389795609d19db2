package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

// A running is a server on a free port of the loopback interface.
type running struct {
	*server
	addr   string
	client *http.Client
	stop   func()       // as an interrupt does
	wait   func() error // for serve's result
}

func start(t testing.TB, x *index, cfg config) *running {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(context.Background())
	sv, result := newServer(x, cfg), make(chan error, 1)
	go func() { result <- sv.serve(ctx, listener) }()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}
	r := &running{sv, listener.Addr().String(), client, stop, sync.OnceValue(func() error { return <-result })}
	t.Cleanup(func() {
		client.CloseIdleConnections()
		stop()
		_ = r.wait() // the tests of stopping look at it
	})
	return r
}

var (
	someEmbeddings = vectors(1, 20)
	oneQuery       = body(vectors(2, 1))
	patient        = config{streams: 1, queue: 1, timeout: time.Minute}
)

func startSmall(t *testing.T, dev *driver.Device, cfg config) *running {
	return start(t, open(t, dev, save(t, npy(someEmbeddings)), cfg.streams), cfg)
}

func body(queries [][]float32) string {
	return string(must(json.Marshal(map[string]any{"queries": queries})))
}

type reply struct {
	Status int
	Hits   [][]hit
	Error  string
}

func (r *running) post(body string) (got reply) {
	response, err := r.client.Post("http://"+r.addr+"/search", "application/json", strings.NewReader(body))
	if err != nil {
		return reply{Error: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err := errors.Join(err, json.Unmarshal(text, &got)); err != nil {
		return reply{Error: err.Error()}
	}
	got.Status = response.StatusCode
	return got
}

func (r *running) expect(t *testing.T, body string, status int, text string) {
	t.Helper()
	if got := r.post(body); got.Status != status || !strings.Contains(got.Error, text) {
		t.Errorf("%.60q got %d %q, want %d %q", body, got.Status, got.Error, status, text)
	}
}

// occupy takes a stream of the pool, as a slow search would, until release is called.
func (r *running) occupy(t *testing.T) (release func()) {
	taken, released := make(chan struct{}), make(chan struct{})
	var run sync.WaitGroup
	run.Go(func() {
		_ = r.index.pool.Run(context.Background(), func(*driver.Stream) error { // it has no work that could fail
			close(taken)
			<-released
			return nil
		})
	})
	<-taken
	release = sync.OnceFunc(func() {
		close(released)
		run.Wait()
	})
	t.Cleanup(release)
	return release
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until ", what)
		}
	}
}

func TestConcurrentClientsGetTheirOwnHits(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *driver.Device) {
		r := startSmall(t, dev, config{streams: 2, queue: 4, timeout: time.Minute})
		var clients sync.WaitGroup
		for i := range 6 {
			clients.Go(func() {
				queries := vectors(uint64(10+i), 1+i%2)
				if got, want := r.post(body(queries)), (reply{Status: 200, Hits: bestByPlainLoop(someEmbeddings, queries)}); !reflect.DeepEqual(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			})
		}
		clients.Wait()
	})
}

func TestABadRequestGetsA4xx(t *testing.T) {
	r := startSmall(t, driver.CPU(), patient)
	first := func(number string) string { return `{"queries": [[` + number + strings.Repeat(",0", dim-1) + `]]}` }
	for body, text := range map[string]string{
		"":                             "unexpected end of JSON",
		oneQuery[:100]:                 "unexpected end of JSON",
		oneQuery + "}":                 "after top-level value",
		"[]":                           `want {"queries": `,
		`{"queries": [1]}`:             `want {"queries": [[384 numbers], ...]}`,
		`{"k": 3, ` + first("1")[1:]:   "and no other field",
		`{"query": [[1]]}`:             "and no other field",
		strings.Repeat("[", 20_000):    "exceeded max depth",
		`{"queries": []}`:              "there are 0 queries, want 1 to 16",
		body(vectors(1, maxQueries+1)): "there are 17 queries",
		`{"queries": [null]}`:          "query 0 has 0 numbers, want 384",
		first("0,0"):                   "query 0 has 385 numbers",
		first("null"):                  "null is not a number",
		first(`"NaN"`):                 `"NaN" is not a number`,
		first("65520"):                 "65520 is not a number between -65504 and 65504",
		first("-1e999"):                "-1e999 is not a number",
	} {
		r.expect(t, body, http.StatusBadRequest, text)
	}
	r.expect(t, oneQuery+strings.Repeat(" ", maxBodyBytes), http.StatusRequestEntityTooLarge, "too large")
	for path, want := range map[string]int{"/search": http.StatusMethodNotAllowed, "/": http.StatusNotFound} {
		response := must(r.client.Get("http://" + r.addr + path))
		if _ = response.Body.Close(); response.StatusCode != want {
			t.Errorf("GET %s got %d, want %d", path, response.StatusCode, want)
		}
	}

	longest := "[" + strings.Repeat("-1.2345678901234567e-05, ", dim-1) + "-65504]"
	r.expect(t, `{"queries": [`+strings.Repeat(longest+", ", maxQueries-1)+longest+"]}", http.StatusOK, "")
}

func TestASlowClientKeepsNobodyOut(t *testing.T) {
	r := startSmall(t, driver.CPU(), config{streams: 1, timeout: time.Minute})
	slow := must(net.Dial("tcp", r.addr))
	defer slow.Close()
	fmt.Fprintf(slow, "POST /search HTTP/1.1\r\nHost: search\r\nContent-Length: %d\r\n\r\n%s", len(oneQuery), oneQuery[:10])
	for range 3 {
		r.expect(t, oneQuery, http.StatusOK, "")
	}
}

func TestTheExcessIsRefusedAndTheRestAnswered(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *driver.Device) {
		r := startSmall(t, dev, patient)
		release := r.occupy(t)
		var clients sync.WaitGroup
		for range cap(r.admitted) {
			clients.Go(func() { r.expect(t, oneQuery, http.StatusOK, "") })
		}
		await(t, "the queue is full", func() bool { return len(r.admitted) == cap(r.admitted) })
		r.expect(t, oneQuery, http.StatusServiceUnavailable, "too many searches are waiting")
		release()
		clients.Wait()
		r.expect(t, oneQuery, http.StatusOK, "")
	})
}

func TestASearchEndsAtItsDeadline(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *driver.Device) {
		r := startSmall(t, dev, config{streams: 1, timeout: 10 * time.Millisecond})
		r.occupy(t)
		for range 2 { // the first has given up its place
			r.expect(t, oneQuery, http.StatusGatewayTimeout, "deadline exceeded")
		}
	})
}

func TestShutdownAnswersTheRequestsUnderWay(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev *driver.Device) {
		r := startSmall(t, dev, patient)
		release := r.occupy(t)
		var client sync.WaitGroup
		client.Go(func() { r.expect(t, oneQuery, http.StatusOK, "") })
		await(t, "the request is admitted", func() bool { return len(r.admitted) == 1 })
		r.stop()
		await(t, "the port is closed", func() bool {
			conn, err := net.Dial("tcp", r.addr)
			return err != nil || conn.Close() != nil
		})
		release()
		if err := r.wait(); err != nil {
			t.Error(err)
		}
		client.Wait()
	})
}

func TestAFaultStopsTheServer(t *testing.T) {
	const trap = ".version 7.0\n.target sm_60\n.address_size 64\n.visible .entry fail() { trap; }\n"
	dev := drivertest.NewGPU(t)
	r := startSmall(t, dev, patient)
	kernel := must(must(driver.NewLazyModule(trap).On(dev)).Kernel("fail"))
	if err := errors.Join(kernel.Launch(dev.Stream(), driver.Linear(1)), dev.Stream().Sync()); !errors.Is(err, driver.ErrFault) {
		t.Fatalf("the kernel gave %v", err)
	}
	r.expect(t, oneQuery, http.StatusInternalServerError, "the fault is sticky")
	if err := r.wait(); !errors.Is(err, driver.ErrFault) {
		t.Errorf("the server ended with %v", err)
	}
}

func TestCounters(t *testing.T) {
	type counters struct {
		Responses map[string]int
		Search    struct {
			Device driver.Counters
			Memory struct{ InUse int }
		}
	}
	r := startSmall(t, drivertest.NewGPU(t), patient)
	read := func() (c counters) {
		response := must(r.client.Get("http://" + r.addr + "/debug/vars"))
		defer response.Body.Close()
		if err := json.Unmarshal(must(io.ReadAll(response.Body)), &c); err != nil {
			t.Fatal(err)
		}
		return c
	}
	before := read()
	r.expect(t, oneQuery, http.StatusOK, "")
	r.expect(t, "", http.StatusBadRequest, "")
	after := read()
	got := []int{
		after.Responses["200"] - before.Responses["200"], after.Responses["400"] - before.Responses["400"],
		int(after.Search.Device.BytesToDevice - before.Search.Device.BytesToDevice), after.Search.Memory.InUse,
	}
	if want := []int{1, 1, rowBytes, len(someEmbeddings) * rowBytes}; !reflect.DeepEqual(got, want) {
		t.Errorf("answered, refused, uploaded and in use are %v, want %v", got, want)
	}
}

func FuzzReadQueries(f *testing.F) {
	f.Add([]byte(oneQuery))
	f.Add([]byte(`{"queries": [[1e5, null]]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		queries, err := readQueries(bytes.NewReader(text))
		if n := len(queries); err == nil && (n == 0 || n%dim != 0 || n > maxQueries*dim) {
			t.Errorf("accepted %d numbers", n)
		}
	})
}
