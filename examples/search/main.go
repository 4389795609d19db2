// Search answers nearest-neighbour queries over HTTP, by the dot product with each embedding of a file.
// It is a module of its own, set up as yours would be.
//
//	cd examples/search
//	go run . -write 1000000 /tmp/embeddings.npy
//	go run . /tmp/embeddings.npy
//
// POST /search takes {"queries": [[384 numbers], ...]} and gives {"hits": [[{"id": 7, "score": 0.9}, ...], ...]},
// the best ten for each query. GET /debug/vars gives the counters. An interrupt stops the server once it has
// answered the requests under way.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/purecuda/purecuda/driver"
)

func main() {
	var (
		addr  = flag.String("addr", "127.0.0.1:8080", "listen on this `address`")
		write = flag.Int("write", 0, "write a file of `n` random embeddings, and exit")
		cfg   = defaults
	)
	flag.IntVar(&cfg.streams, "streams", cfg.streams, "the most requests that have work on the device")
	flag.IntVar(&cfg.queue, "queue", cfg.queue, "the most requests that wait for those; further ones get a 503")
	flag.DurationVar(&cfg.timeout, "timeout", cfg.timeout, "a search that takes longer gets a 504")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: search [flags] embeddings.npy")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	log.SetFlags(0)
	const most = 1 << 20
	if cfg.streams < 1 || cfg.streams > most || cfg.queue < 0 || cfg.queue > most || cfg.timeout <= 0 {
		log.Fatalf("-streams is %d, -queue %d and -timeout %v; want 1 to %d, 0 to %[4]d and a positive time", cfg.streams, cfg.queue, cfg.timeout, most)
	}
	if *write != 0 {
		check(writeRandom(flag.Arg(0), *write))
		return
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	dev, err := driver.Default()
	check(err)
	start := time.Now()
	x, err := openIndex(ctx, dev, flag.Arg(0), cfg.streams)
	check(err)
	defer x.close()
	listener, err := net.Listen("tcp", *addr)
	check(err)
	log.Printf("loaded %d embeddings onto %v in %v; serving http://%v", x.embeddings.Cols(), dev, time.Since(start).Round(time.Millisecond), listener.Addr())
	check(newServer(x, cfg).serve(ctx, listener))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
