/* The names that every trace builder starts with, so that importers compare indexes, not text. */
#ifndef KT_IMPORT_TRACE_KNOWN_NAMES_H
#define KT_IMPORT_TRACE_KNOWN_NAMES_H

/* The categories and argument keys of kui's exports. */
#define KT_FOR_EACH_KNOWN_NAME(APPLY)                                                              \
    APPLY(EMPTY, "")                                                                               \
    APPLY(NODE, "node")                                                                            \
    APPLY(ID, "id")                                                                                \
    APPLY(PARENT, "parent")                                                                        \
    APPLY(CUT, "cut")                                                                              \
    APPLY(FRAME, "frame")                                                                          \
    APPLY(UNCHANGED, "unchanged")                                                                  \
    APPLY(NODES, "nodes")                                                                          \
    APPLY(UNFINISHED, "unfinished")                                                                \
    APPLY(COUNT, "count")                                                                          \
    APPLY(CPU_US, "cpu_us")                                                                        \
    APPLY(SELF_US, "self_us")                                                                      \
    APPLY(RENDER_US, "render_us")                                                                  \
    APPLY(WAIT_US, "wait_us")                                                                      \
    APPLY(UNTIL_US, "until_us")                                                                    \
    APPLY(OS_US, "os_us")                                                                          \
    APPLY(CAUSES, "causes")                                                                        \
    APPLY(HOLDERS, "holders")                                                                      \
    APPLY(AT, "at")                                                                                \
    APPLY(WHY, "why")                                                                              \
    APPLY(TEXT, "text")                                                                            \
    APPLY(KUI, "kui")                                                                              \
    APPLY(HOST, "host")                                                                            \
    APPLY(PRESENT, "present")                                                                      \
    APPLY(RENDER, "render")                                                                        \
    APPLY(LOOP, "loop")                                                                            \
    APPLY(ASLEEP, "asleep")                                                                        \
    APPLY(INPUT, "input")                                                                          \
    APPLY(EVENT, "event")                                                                          \
    APPLY(WAKE, "wake")                                                                            \
    APPLY(REQUEST, "request")                                                                      \
    APPLY(PLACEMENT, "placement")                                                                  \
    APPLY(NOTE, "note")                                                                            \
    APPLY(COUNTER, "counter")                                                                      \
    APPLY(GAUGE, "gauge")                                                                          \
    APPLY(UNNAMED, "(unnamed)")

#define KT_DECLARE_KNOWN_NAME(suffix, text) KT_KNOWN_##suffix,

enum { KT_FOR_EACH_KNOWN_NAME(KT_DECLARE_KNOWN_NAME) };

#endif
