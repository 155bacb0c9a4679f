package main

import (
	"fmt"
	"log"
	"time"
)

// must ends the example at a call that failed.
func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// confirm prints a claim, or ends the example if it is false.
func confirm(holds bool, claim string, values ...any) {
	if !holds {
		log.Fatalf("Not so: "+claim, values...)
	}
	fmt.Printf(claim+"\n", values...)
}

// await confirms what arrives by event, a moment after the reply.
func await(holds func() bool, claim string, values ...any) {
	for end := time.Now().Add(time.Minute); !holds() && time.Now().Before(end); {
		time.Sleep(100 * time.Millisecond)
	}
	confirm(holds(), claim, values...)
}
