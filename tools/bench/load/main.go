// Command load sends ready-made requests, and writes down each reply with its timing.
//
// Standard input holds the requests, each after its length. Standard output gets a record for each call
// that was made: when it was due and how long it took in microseconds, its status code, and its reply.
package main

import (
	"bufio"
	"encoding/binary"
	"flag"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

type call struct {
	request, reply []byte
	due            time.Time
	took           time.Duration
	code           uint32
}

func main() {
	targets := flag.String("targets", "", "HOST:PORT of each replica, with commas between")
	method := flag.String("method", "", "/package.Service/Method")
	callers := flag.Int("callers", 1, "calls in flight, in a closed loop")
	rate := flag.Float64("rate", 0, "calls a second, in an open loop that waits for no reply")
	limit := flag.Duration("for", time.Minute, "start no call after this")
	asJSON := flag.Bool("http", false, "the requests are JSON, and the targets are gateways")
	flag.Parse()

	connect := overGRPC
	if *asJSON {
		connect = overHTTP
	}
	var replicas []sender
	for _, target := range strings.Split(*targets, ",") {
		replicas = append(replicas, connect(target, *method, "Bearer "+os.Getenv("WINDFALL_TOKEN")))
	}
	calls := read(bufio.NewReader(os.Stdin))
	send := func(n int, due time.Time) {
		c := &calls[n]
		replicas[n%len(replicas)](c)
		c.due, c.took = due, time.Since(due)
	}

	var running sync.WaitGroup
	started := time.Now()
	if *rate > 0 {
		for n := 0; n < len(calls) && time.Since(started) < *limit; n++ {
			// Timed from when it was due, so that a stall counts against every call that it delays.
			due := started.Add(time.Duration(float64(n) / *rate * float64(time.Second)))
			time.Sleep(time.Until(due))
			running.Go(func() { send(n, due) })
		}
	} else {
		var taken atomic.Int64
		for range *callers {
			running.Go(func() {
				for n := int(taken.Add(1) - 1); n < len(calls) && time.Since(started) < *limit; n = int(taken.Add(1) - 1) {
					send(n, time.Now())
				}
			})
		}
	}
	running.Wait()
	write(calls)
}

func read(in io.Reader) (calls []call) {
	var size uint32
	for binary.Read(in, binary.BigEndian, &size) == nil {
		request := make([]byte, size)
		if _, err := io.ReadFull(in, request); err != nil {
			log.Fatal(err)
		}
		calls = append(calls, call{request: request})
	}
	return calls
}

func write(calls []call) {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for _, c := range calls {
		if !c.due.IsZero() {
			binary.Write(out, binary.BigEndian, []int64{c.due.UnixMicro(), c.took.Microseconds(), int64(c.code), int64(len(c.reply))})
			out.Write(c.reply)
		}
	}
}
