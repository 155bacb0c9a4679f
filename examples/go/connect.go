package main

import (
	"cmp"
	"context"
	"log"
	"math/rand"
	"os"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	attempts = 5
	deadline = 10 * time.Second // for each attempt
)

// connect finds a service in WINDFALL_TARGET, which is HOST:PORT or credit=HOST:PORT,award=…
func connect(service string) *grpc.ClientConn {
	for entry := range strings.SplitSeq(cmp.Or(os.Getenv("WINDFALL_TARGET"), "127.0.0.1:50051"), ",") {
		if address := strings.TrimPrefix(entry, service+"="); !strings.Contains(address, "=") {
			return must(grpc.NewClient(address,
				grpc.WithTransportCredentials(insecure.NewCredentials()),
				grpc.WithChainUnaryInterceptor(identify, retry)))
		}
	}
	log.Fatalf("WINDFALL_TARGET has no address for %s", service)
	return nil
}

// identify says who calls. Request ids are scoped to the token's subject or, without one, to the origin.
func identify(ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	key, value := "windfall-origin", "go-example"
	if token := os.Getenv("WINDFALL_TOKEN"); token != "" {
		key, value = "authorization", "Bearer "+token
	}
	return invoke(metadata.AppendToOutgoingContext(ctx, key, value), method, request, reply, conn, options...)
}

// retry sends the same request until there is an answer. Its request id makes a write happen once.
func retry(ctx context.Context, method string, request, reply any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	for attempt := 1; ; attempt++ {
		limited, cancel := context.WithTimeout(ctx, deadline)
		err := invoke(limited, method, request, reply, conn, options...)
		cancel()
		if !unanswered(err) || attempt == attempts || ctx.Err() != nil {
			return err
		}
		pause := 100 * time.Millisecond << attempt
		pause -= time.Duration(rand.Int63n(int64(pause / 4))) // so that callers don't all return at once
		time.Sleep(max(pause, detail[*errdetails.RetryInfo](err).GetRetryDelay().AsDuration()))
	}
}

func unanswered(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Internal, codes.ResourceExhausted:
		return true
	}
	return false
}

// refusal has the reason and the metadata of a call that failed. It is nil for one that succeeded.
func refusal(_ any, err error) *errdetails.ErrorInfo { return detail[*errdetails.ErrorInfo](err) }

// detail is the error's ErrorInfo or RetryInfo, or nil, on which getters are safe.
func detail[T any](err error) (none T) {
	for _, each := range status.Convert(err).Details() {
		if found, ok := each.(T); ok {
			return found
		}
	}
	return none
}
