"""A worker that takes jobs from a queue in ringkv, and counts the words of each job's text."""

import contextlib
import random
import time
import uuid
from itertools import islice

from ringkv import Entry, RingKV, RingKVError, ops

# How long other workers leave a job alone after one has taken it.
LEASE_SECONDS = 60
IDLE_SECONDS = 0.5
# These errors pass by themselves. A job that one of them interrupts becomes due again.
TEMPORARY_ERRORS = {"index_not_ready", "unavailable", "throttled", "outcome_unknown"}


def oldest_due_jobs(kv: RingKV) -> list[Entry]:
    return list(islice(kv.query("due", end=time.time(), limit=50), 50))


def take(kv: RingKV) -> Entry | None:
    """Leases a job that is due, or returns None if there is none."""
    while due := oldest_due_jobs(kv):
        job = random.choice(due)
        try:
            return kv.patch(job.key, {"due": time.time() + LEASE_SECONDS}, if_=job.version)
        except RingKVError as error:
            if error.code != "condition_failed":  # another worker won
                raise
    return None


def count_words(job: Entry) -> dict[str, int | str]:
    text = job.json().get("text")
    if not isinstance(text, str):
        return {"error": "the job has no text"}
    return {"words": len(text.split())}


def finish(kv: RingKV, job: Entry, result: dict[str, int | str]) -> None:
    """Stores the result and removes the job together, unless another worker has taken the job since."""
    result_key = "done:" + job.key.removeprefix("jobs:")
    members = [ops.delete(job.key, if_=job.version), ops.put(result_key, result)]
    try:
        kv.txn(members, idempotency_key=str(uuid.uuid4()))
    except RingKVError as error:
        if error.code != "condition_failed":
            raise
        print(f"{job.key!r} was taken by another worker", flush=True)
    else:
        print(f"{job.key!r} is done", flush=True)


def work(kv: RingKV) -> None:
    kv.create_index("due", "due", prefix="jobs:")
    print("The worker is waiting for jobs", flush=True)
    while True:
        try:
            while job := take(kv):
                finish(kv, job, count_words(job))
        except RingKVError as error:
            if error.code not in TEMPORARY_ERRORS:
                raise
            print(f"Trying again: {error}", flush=True)
        time.sleep(IDLE_SECONDS)


if __name__ == "__main__":
    with RingKV() as client, contextlib.suppress(KeyboardInterrupt):
        work(client)
