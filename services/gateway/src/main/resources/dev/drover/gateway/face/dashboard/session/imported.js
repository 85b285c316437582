// An imported turn reads as the events that a worker would have written for it.
// The twin of ImportedEvents.java.

/** All have the event's own seq.
 * @param {EventOf<"turn.imported">} event */
export function eventsOfImported(event) {
  const { prompt, by, startedAt, endedAt, status, error, steps } = event.data;
  /** @type {(type: EventType, data: object, time?: string) => LogEvent} */
  const like = (type, data, time = startedAt) =>
    /** @type {LogEvent} */ ({ ...event, type, data, time });
  const work = steps.flatMap((step, index) => {
    const id = `${event.turn}-${index}`;
    const { kind, text, tool = "tool", toolKind = "other", title } = step;
    if (kind !== "tool") return [like(`${kind}.completed`, { message: id, text })];
    return [
      like("tool.started", { call: id, name: tool, kind: toolKind, title }),
      ...(text ? [like("tool.output", { call: id, text })] : []),
      ...(step.status ? [like("tool.completed", { call: id, status: step.status })] : []),
    ];
  });
  const end = {
    status,
    text: steps.findLast((step) => step.kind === "message")?.text ?? "",
    error: error === undefined ? undefined : { code: "agent_error", message: error },
  };
  return [
    like("prompt.submitted", { id: event.turn, text: prompt, by }),
    like("turn.started", {}),
    ...work,
    like("turn.completed", end, endedAt),
  ];
}
