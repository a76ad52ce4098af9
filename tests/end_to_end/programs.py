"""Writes GOAL and MSCCL files for the tests, and times a GOAL program independently."""
import heapq
from collections import defaultdict, deque
from pathlib import Path

from support import MS, US, invoke, one_switch, results

MB = 10**6
HOP = US + MS  # of 1 MB


def slow_switch(servers):
    """Alpha is 1 us, and beta 1 GB/s."""
    experiment = one_switch(servers)
    experiment["fabric"]["link_speed"] = "8Gbps"
    return experiment


def refusal(experiment, *settings, command="run"):
    done = invoke(command, experiment, *settings, status=2)
    assert done.stdout == ""
    return " ".join(done.stderr.split())


def goal(*blocks):
    """Saves a block of statements for each rank, and returns the experiment."""
    text = "".join(f"rank {rank} {{\n" + "".join(f"{line}\n" for line in block) + "}\n"
                   for rank, block in enumerate(blocks))
    Path("program.goal").write_text(f"num_ranks {len(blocks)}\n{text}")
    return {**slow_switch(max(2, len(blocks))), "workload": {"goal": "program.goal"}}


def in_turn(*statements):
    """Each waits for the one before."""
    return [*(f"l{i}: {statement}" for i, statement in enumerate(statements)),
            *(f"l{i} requires l{i - 1}" for i in range(1, len(statements)))]


def row_of(experiment, *settings, options=()):
    (row,) = results(experiment, *settings, options=options)
    return row


def msccl(collective, chunks, gpus, in_place=True, scratch=0):
    """A GPU is a list of blocks (send, recv, steps), and a step is (type, source, destination[, waits for])."""
    lines = [f'<algo name="test" coll="{collective}" ngpus="{len(gpus)}" nchunksperloop="{chunks}" '
             f'inplace="{int(in_place)}">']
    for rank, blocks in enumerate(gpus):
        lines.append(f'<gpu id="{rank}" i_chunks="{chunks}" o_chunks="{chunks}" s_chunks="{scratch}">')
        for number, (send, receive, steps) in enumerate(blocks):
            lines.append(f'<tb id="{number}" send="{send}" recv="{receive}" chan="0">')
            for s, (kind, source, destination, *waits) in enumerate(steps):
                block, step = waits[0] if waits else (-1, -1)
                lines.append(f'<step s="{s}" type="{kind}" srcbuf="{source[0]}" srcoff="{source[1:]}" '
                             f'dstbuf="{destination[0]}" dstoff="{destination[1:]}" cnt="1" depid="{block}" '
                             f'deps="{step}"/>')
            lines.append("</tb>")
        lines.append("</gpu>")
    return "\n".join([*lines, "</algo>\n"])


def msccl_ring(p):
    kinds = ["s", *["rrs"] * (p - 2), "rrcs", *["rcs"] * (p - 2), "r"]
    return msccl("allreduce", p, [[((r + 1) % p, (r - 1) % p, [(kind, f"i{(r - s) % p}", f"i{(r - s) % p}")
                                                               for s, kind in enumerate(kinds)])] for r in range(p)])


def with_file(text, ranks, collective="all-reduce", size=8 * MB):
    Path("own.xml").write_text(text)
    return {**slow_switch(ranks), "algorithms": {"own": {"file": "own.xml", "slices": 1}},
            "job": {"collective": collective, "algorithms": "own", "sizes": size}}


def ideal_time(ranks):
    """In nanoseconds, where a message takes 1000 and then one for each byte.

    An operation is (kind, amount, peer, cpu or nic, [(operation, on its start)]), and waits only for earlier ones. A
    message's amount is also its tag.
    """
    begun, ended, events, now = {}, {}, [], 0
    queue_free, cpu_free = defaultdict(int), defaultdict(int)
    arrivals, receivers = defaultdict(deque), defaultdict(deque)

    def ready():
        return [(r, i) for r, operations in enumerate(ranks) for i, operation in enumerate(operations)
                if (r, i) not in begun and
                all((begun if on_start else ended).get((r, j), now + 1) <= now for j, on_start in operation[4])]

    def begin(r, i):
        kind, amount, peer, lane, _ = ranks[r][i]
        begun[r, i] = now
        if kind == "calc":
            ended[r, i] = cpu_free[r, lane] = now + amount
            return heapq.heappush(events, now + amount)
        box = (r, peer, amount) if kind == "send" else (peer, r, amount)
        if kind == "send":
            ended[r, i] = now
            queue_free[r, lane] = max(queue_free[r, lane], now + 1000) + amount
            arrivals[box].append(queue_free[r, lane])
        else:
            receivers[box].append((r, i))
        if arrivals[box] and receivers[box]:
            ended[receivers[box].popleft()] = end = max(now, arrivals[box].popleft())
            heapq.heappush(events, end)

    while True:
        messages = [(r, i) for r, i in ready() if ranks[r][i][0] != "calc"]
        free = {(r, ranks[r][i][3]): (r, i) for r, i in reversed(ready()) if cpu_free[r, ranks[r][i][3]] <= now}
        for r, i in messages[:1] or free.values():
            begin(r, i)
        if not messages and not free:
            if not events:
                return max(ended.values())
            now = heapq.heappop(events)
