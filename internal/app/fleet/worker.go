package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/daubert-dfir/daubert/internal/app/triage"
	"github.com/daubert-dfir/daubert/internal/evidence"
)

const (
	workflowName = "daubert.parse"
	activityName = "daubert.shard"
	// changedEvidence is the type of the one failure that another worker cannot mend.
	changedEvidence = "EvidenceChanged"
	maxAttempts     = 8
	longestTask     = 24 * time.Hour
)

// request is a workflow's input.
type request struct {
	Task     triage.Task   `json:"task"`
	Patience time.Duration `json:"patience"`
}

func parse(ctx workflow.Context, r request) (shard triage.Shard, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestTask, HeartbeatTimeout: r.Patience,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: r.Patience / 30, MaximumInterval: r.Patience / 3, MaximumAttempts: maxAttempts},
	})
	err = workflow.ExecuteActivity(ctx, activityName, r.Task).Get(ctx, &shard)
	return shard, err
}

// Serve implements cli.Scheduler.
func (t *Temporal) Serve(ctx context.Context, w *triage.Worker, say func(string, ...any)) error {
	c, err := t.dial(ctx, w.Name)
	if err != nil {
		return err
	}
	defer c.Close()
	// One task uses every core.
	poller := worker.New(c, t.queue, worker.Options{MaxConcurrentActivityExecutionSize: 1, DeadlockDetectionTimeout: time.Minute})
	poller.RegisterWorkflowWithOptions(parse, workflow.RegisterOptions{Name: workflowName})
	poller.RegisterActivityWithOptions(func(ctx context.Context, task triage.Task) (triage.Shard, error) {
		return do(ctx, w, task, say)
	}, activity.RegisterOptions{Name: activityName})
	stop := make(chan any)
	defer context.AfterFunc(ctx, func() { close(stop) })()
	say("%s takes tasks from the queue %s at %s", w.Name, t.queue, t.address)
	return poller.Run(stop)
}

func do(ctx context.Context, w *triage.Worker, task triage.Task, say func(string, ...any)) (triage.Shard, error) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	go beat(ctx)
	started := time.Now()
	say("task %.12s started", task.Name)
	shard, err := w.Do(ctx, task)
	if err == nil {
		say("task %.12s done in %.1f s", task.Name, time.Since(started).Seconds())
		return shard, nil
	}
	say("task %.12s failed: %v", task.Name, err)
	message := fmt.Sprintf("worker %s: %v", w.Name, err)
	if errors.Is(err, evidence.ErrChanged) {
		return shard, temporal.NewNonRetryableApplicationError(message, changedEvidence, nil)
	}
	return shard, temporal.NewApplicationError(message, "")
}

// beat tells the server that this process lives. That is also how it learns that the task was cancelled.
func beat(ctx context.Context) {
	for every := activity.GetInfo(ctx).HeartbeatTimeout / 4; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
			activity.RecordHeartbeat(ctx)
		}
	}
}
