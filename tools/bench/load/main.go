// Command load sends ready-made gRPC requests, and writes down each reply with its timing.
//
// Standard input holds the requests, each after its length. Standard output gets a record for each call
// that was made: when it was due and how long it took in microseconds, its status code, and its reply.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"flag"
	"io"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

type call struct {
	request, reply []byte
	due            time.Time
	took           time.Duration
	code           uint32
}

// raw passes messages through, so that the generator's own cost stays small.
type raw struct{}

func (raw) Name() string                       { return "proto" }
func (raw) Marshal(v any) ([]byte, error)      { return v.([]byte), nil }
func (raw) Unmarshal(data []byte, v any) error { *v.(*[]byte) = append([]byte{}, data...); return nil }

func main() {
	targets := flag.String("targets", "", "HOST:PORT of each replica, with commas between")
	method := flag.String("method", "", "/package.Service/Method")
	callers := flag.Int("callers", 1, "calls in flight, in a closed loop")
	rate := flag.Float64("rate", 0, "calls a second, in an open loop that waits for no reply")
	limit := flag.Duration("for", time.Minute, "start no call after this")
	flag.Parse()

	var replicas []*grpc.ClientConn
	for _, target := range strings.Split(*targets, ",") {
		replica, err := grpc.NewClient(target, grpc.WithNoProxy(),
			grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithDefaultCallOptions(grpc.ForceCodec(raw{})))
		if err != nil {
			log.Fatal(err)
		}
		replicas = append(replicas, replica)
	}
	calls := read(bufio.NewReader(os.Stdin))
	authorized := metadata.AppendToOutgoingContext(context.Background(),
		"authorization", "Bearer "+os.Getenv("WINDFALL_TOKEN"))
	send := func(n int, due time.Time) {
		ctx, cancel := context.WithTimeout(authorized, 30*time.Second)
		defer cancel()
		c := &calls[n]
		c.code = uint32(status.Code(replicas[n%len(replicas)].Invoke(ctx, *method, c.request, &c.reply)))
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
