import { createHash } from "node:crypto";
import type { KnownEvent, TurnCompleted } from "./generated/api.js";

const TEMPORARY_KINDS = new Set(["network", "overloaded", "quota", "rate_limited"]);
const REJECTED_WORK = new Set(["check_failed", "invalid_output"]);

/**
 * Follows a prompt to its result. After a usage limit, a lost worker or a failed check, the result
 * is the end of the last follow-up, and not that of the prompt's own turn. Give it every event from
 * the prompt's `prompt.submitted` on. It has the rules of the Java client's class of this name.
 */
export class PromptTracker {
  #current: string;

  /** The turn that was cut short, until the prompt that goes on with its work has started. */
  #cut: TurnCompleted | undefined;

  #submitted = true;

  /** The turn that the prompt was sent to steer, unless it came too late for that. */
  #joined: string | undefined;

  constructor(prompt: string) {
    this.#current = prompt;
  }

  /** The id of the prompt that has the work now, or is about to get it. */
  get current(): string {
    return this.#current;
  }

  /** The result, if this event brings it. */
  accept(event: KnownEvent): TurnCompleted | undefined {
    switch (event.type) {
      case "turn.completed":
        if (event.turn === this.#current) return this.#end(event.data);
        if (event.turn === this.#joined) this.#joined = undefined;
        break;
      case "prompt.submitted":
        if (event.data.id === this.#current) {
          this.#submitted = true;
          this.#joined = event.data.steer ? event.turn : undefined;
        }
        break;
      case "turn.started":
        if (event.turn === this.#current) this.#cut = undefined;
        break;
      case "session.resumed":
        if (event.data.note && this.#yieldsToANote()) {
          this.#current = event.data.note.id;
          this.#cut = undefined;
          this.#submitted = true;
        }
        break;
      case "session.stopped":
        return { status: "interrupted" };
    }
    return undefined;
  }

  #end(end: TurnCompleted): TurnCompleted | undefined {
    if (this.#joined !== undefined && mayBeFollowedUp(end)) {
      // Only the steered turn's own end, which comes next, says whether the work goes on.
      this.#current = this.#joined;
      this.#joined = undefined;
      return undefined;
    }
    if (!end.continues) return end;
    this.#current = followUpOf(this.#current);
    this.#cut = end;
    this.#submitted = false;
    return undefined;
  }

  /** The follow-up of a lost turn stays in the queue, once it is there. */
  #yieldsToANote(): boolean {
    return this.#cut !== undefined && (!this.#submitted || this.#cut.status === "failed");
  }
}

function mayBeFollowedUp({ status, error }: TurnCompleted): boolean {
  return (
    status === "lost" ||
    TEMPORARY_KINDS.has(error?.kind ?? "") ||
    REJECTED_WORK.has(error?.code ?? "")
  );
}

/** A turn can have one follow-up, whose id the gateway's `PromptId.followUp` derives in this way. */
export function followUpOf(turn: string): string {
  const seed = `after ${turn}`;
  const digest = createHash("sha256").update(`6:prompt${seed.length}:${seed}`).digest("hex");
  return `p_${digest.slice(0, 24)}`;
}
