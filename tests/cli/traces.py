"""Traces in Clang's shape, with times that a test chooses."""

import json

START_US = 1_700_000_000_000_000


def span(name, start_ms, duration_ms, detail=None, **arguments):
    event = {"pid": 1, "tid": 7, "ph": "X", "ts": start_ms * 1000, "dur": duration_ms * 1000,
             "name": name}
    if detail is not None:
        event["args"] = {"detail": detail, **arguments}
    return event


def trace(source, duration_ms, events=(), start_ms=None):
    document = {"traceEvents": [
        *events,
        span("OptModule", duration_ms, 0, source),
        span("ExecuteCompiler", 0, duration_ms),
        {**span("Total Source", 0, 999), "tid": 8, "args": {"count": 1, "avg ms": 999}},
        {"ph": "M", "name": "process_name", "args": {"name": "clang"}},
    ]}
    if start_ms is not None:
        document["beginningOfTime"] = START_US + start_ms * 1000
    return document


def text(*arguments, **options):
    return json.dumps(trace(*arguments, **options), separators=(",", ":"))


EVENTS = [
    span("Source", 20, 100, "/usr/include/c++/vector"),
    span("Source", 130, 30, "/p/lib/util.h"),
    span("Source", 10, 200, "/p/app/util.h"),
    span("InstantiateClass", 310, 20, "std::vector<int>"),
    span("InstantiateFunction", 340, 40, "app::walk<1>", file="/p/app/util.h"),
    span("InstantiateFunction", 300, 100, "app::walk<2>", file="/p/app/util.h"),
    span("Frontend", 0, 500),
    span("CodeGen Function", 510, 10, "app::walk<2>"),
    span("Frontend", 500, 50),
    span("GVNPass", 560, 60, "_ZN3app3runEi"),
    span("PassManager<Function>", 555, 100, "_ZN3app3runEi"),
    span("Optimizer", 550, 250),
    span("RunPass", 810, 70, "Greedy Register Allocator"),
    span("OptFunction", 800, 90, "_ZN3app3runEi"),
    span("CodeGenPasses", 800, 150),
    span("Backend", 550, 400),
]
