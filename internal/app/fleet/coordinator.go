package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

// maxAhead bounds the shards that wait in the shared folder for their turn to be merged.
const maxAhead = 256

type coordinator struct {
	*Temporal
	client client.Client
	folder string
	say    func(string, ...any)
}

// Join implements cli.Scheduler. It connects at once, so that a wrong address shows before the evidence is hashed.
func (t *Temporal) Join(ctx context.Context, shared string, say func(string, ...any)) (triage.Fleet, error) {
	if t.patience < time.Second {
		return nil, errors.New("--worker-timeout must be at least 1s")
	}
	c, err := t.dial(ctx, "")
	if err != nil {
		return nil, err
	}
	if _, err := c.DescribeTaskQueue(ctx, t.queue, enums.TASK_QUEUE_TYPE_ACTIVITY); err != nil {
		return nil, fmt.Errorf("asking Temporal at %s for its workers: %w", t.address, err)
	}
	return &coordinator{t, c, shared, say}, nil
}

func (c *coordinator) Folder() string { return c.folder }

func (c *coordinator) Run(ctx context.Context, tasks []triage.Task, done func(triage.Task, triage.Shard) error) error {
	var running []client.WorkflowRun
	defer func() { c.abandon(ctx, running) }()
	for i, task := range tasks {
		for _, next := range tasks[i+len(running) : min(len(tasks), i+maxAhead)] {
			options := client.StartWorkflowOptions{
				ID: "daubert-" + next.Name, TaskQueue: c.queue, WorkflowTaskTimeout: min(c.patience, 10*time.Second),
			}
			run, err := c.client.ExecuteWorkflow(ctx, options, workflowName, request{next, c.patience})
			if err != nil {
				return c.explain(ctx, err)
			}
			running = append(running, run)
		}
		shard, err := c.await(ctx, running[0])
		if err != nil {
			return c.explain(ctx, err)
		}
		running = running[1:]
		if err := done(task, shard); err != nil {
			return err
		}
	}
	return nil
}

// await says so if the wait is for want of workers.
func (c *coordinator) await(ctx context.Context, run client.WorkflowRun) (shard triage.Shard, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for ticks := time.Tick(c.patience / 3); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			// The server lists a worker for five minutes after it last asked for a task.
			if queue, err := c.client.DescribeTaskQueue(ctx, c.queue, enums.TASK_QUEUE_TYPE_WORKFLOW); err == nil && len(queue.GetPollers()) == 0 {
				c.say("waiting for a worker: run `daubert-fleet worker --shared DIR --temporal %s --queue %s`", c.address, c.queue)
				return
			}
		}
	}()
	err = run.Get(ctx, &shard)
	return shard, err
}

// abandon keeps the workers from going on with a run that has ended.
func (c *coordinator) abandon(ctx context.Context, running []client.WorkflowRun) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer stop()
	for _, run := range running {
		// One that has ended cannot be terminated, and one that is missed fails for want of its task's file.
		_ = c.client.TerminateWorkflow(ctx, run.GetID(), run.GetRunID(), "the triage has stopped")
	}
}

// changed is a worker's word that evidence differs from its seal.
type changed struct{ error }

func (changed) Is(target error) bool { return target == evidence.ErrChanged }

func (c *coordinator) explain(ctx context.Context, err error) error {
	const resume = "what was merged is kept, and the same command resumes"
	var failure *temporal.ApplicationError
	var silence *temporal.TimeoutError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &failure) && failure.Type() == changedEvidence:
		return changed{errors.New(failure.Message())}
	case errors.As(err, &silence):
		return fmt.Errorf("a task was tried %d times, and the last worker died or fell silent on it; %s", maxAttempts, resume)
	case failure != nil:
		return fmt.Errorf("a task failed %d times, last on %s; %s", maxAttempts, failure.Message(), resume)
	}
	return fmt.Errorf("asking Temporal at %s: %w; %s", c.address, err, resume)
}
