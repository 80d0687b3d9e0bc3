/** Most symbols stay where they are and change little. These passes match them without weighing any rival. */

import { pace } from "../../base/pace.ts";
import { groupBy } from "../groups.ts";
import { dice, overlap } from "./bag.ts";
import { type Entity, isOpen, join } from "./entity.ts";
import { isSame } from "./tokens.ts";

const MUCH_THE_SAME = 0.8;

export function matchUntouched(olds: Entity[], news: Entity[]): void {
  const byAddress = groupBy(news, ({ address }) => address);
  for (const old of olds) {
    const { text } = old;
    const namesakes = byAddress.get(old.address) ?? [];
    const index = namesakes.findIndex((now) => now.text === text);
    for (const same of index < 0 ? [] : namesakes.splice(index, 1)) join(old, same);
  }
}

/** Matches a symbol that is alone at its address and much the same, unless a new one may hold its code. */
export async function matchLightlyEdited(departures: Entity[], arrivals: Entity[]): Promise<void> {
  const [olds, news] = [
    groupBy(departures, ({ address }) => address),
    groupBy(arrivals, ({ address }) => address),
  ];
  const newNames = new Set(arrivals.filter(({ address }) => !olds.has(address)).map(({ token }) => token));
  const bodies = new Set<string>();
  for (const now of arrivals) {
    await pace();
    if (now.role !== "container") bodies.add(now.profile.body.join(" "));
  }
  for (const [address, [old, ...overloads]] of olds) {
    await pace();
    const [now, ...others] = news.get(address) ?? [];
    if (!old || !now || overloads.length + others.length > 0) continue;
    if (isLightlyEdited(old, now, bodies, newNames)) join(old, now);
  }
}

export function isOnlyReformatted({ profile, partner }: Entity): boolean {
  return (
    partner !== undefined &&
    isSame(profile.header, partner.profile.header) &&
    isSame(profile.body, partner.profile.body)
  );
}

function isLightlyEdited(old: Entity, now: Entity, bodies: Set<string>, newNames: Set<string>): boolean {
  if (old.role === "container" && keptMostMembers(old, now)) return true;
  const body = old.profile.body.join(" ");
  if (body === now.profile.body.join(" ")) return true;
  const mayLiveElsewhere = bodies.has(body) || now.profile.body.some((token) => newNames.has(token));
  return !mayLiveElsewhere && dice(overlap(old.profile.terms, now.profile.terms)) >= MUCH_THE_SAME;
}

function keptMostMembers(old: Entity, now: Entity): boolean {
  const kept = old.children.filter((member) => !isOpen(member)).length;
  return kept > 0 && kept >= MUCH_THE_SAME * Math.max(old.children.length, now.children.length);
}
