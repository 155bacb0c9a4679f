package main

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const timeout = 30 * time.Second

// A sender makes one call, and fills in its reply and its code.
type sender func(*call)

// raw passes messages through, so that the generator's own cost stays small.
type raw struct{}

func (raw) Name() string                       { return "proto" }
func (raw) Marshal(v any) ([]byte, error)      { return v.([]byte), nil }
func (raw) Unmarshal(data []byte, v any) error { *v.(*[]byte) = append([]byte{}, data...); return nil }

func overGRPC(target, method, authorization string) sender {
	replica, err := grpc.NewClient(target, grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(raw{})))
	if err != nil {
		log.Fatal(err)
	}
	authorized := metadata.AppendToOutgoingContext(context.Background(), "authorization", authorization)
	return func(c *call) {
		ctx, cancel := context.WithTimeout(authorized, timeout)
		defer cancel()
		c.code = uint32(status.Code(replica.Invoke(ctx, method, c.request, &c.reply)))
	}
}

// overHTTP keeps a connection for each caller. A failure's code is its HTTP status, or 502 if it got no answer.
func overHTTP(target, method, authorization string) sender {
	client := http.Client{Timeout: timeout, Transport: &http.Transport{MaxIdleConnsPerHost: 10_000}}
	return func(c *call) {
		request, err := http.NewRequest("POST", "http://"+target+method, bytes.NewReader(c.request))
		if err != nil {
			log.Fatal(err)
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {authorization}}
		response, err := client.Do(request)
		if err == nil {
			defer response.Body.Close()
			c.reply, err = io.ReadAll(response.Body)
		}
		if err != nil {
			c.code = http.StatusBadGateway
		} else if response.StatusCode != http.StatusOK {
			c.code = uint32(response.StatusCode)
		}
	}
}
