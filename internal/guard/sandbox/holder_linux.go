package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// hold is the first process of a proxied container. It starts the server only once a byte on stdin says that the
// container's policy holds. It ends, and the container with it, when stdin closes: so also when the proxy is killed.
func hold(argv []string) int {
	if _, err := io.ReadFull(os.Stdin, make([]byte, 1)); err != nil {
		return exitBroken
	}
	server := exec.Command(argv[0], argv[1:]...)
	server.Stdout, server.Stderr = os.Stdout, os.Stderr
	input, err := server.StdinPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "daubert:", err)
		return exitBroken
	}
	// A server that has stopped reading must not hide the end of stdin, so what it has not taken waits here.
	waiting := make(chan []byte, 4096)
	go func() {
		for part := range waiting {
			_, _ = input.Write(part)
		}
	}()
	go func() {
		for buffer := make([]byte, 64<<10); ; {
			n, err := os.Stdin.Read(buffer)
			if err != nil || len(waiting) == cap(waiting) {
				syscall.Exit(exitBroken)
			}
			waiting <- append([]byte(nil), buffer[:n]...)
		}
	}()
	return waitFor(server.Process.Pid)
}
