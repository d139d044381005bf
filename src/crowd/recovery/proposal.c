/* The rule that proposes a joint move: PIBT by distances to the targets, with the swap of LaCAM*
 * (Okumura, 2023). It need not be right, only quick and often good: the result is checked, and the
 * search makes up for what it misses. */
#include "crowd/recovery/solver.h"

#include "base/hash.h"

typedef struct {
  tessi_solver_t *solver;
  const tessi_knot_t *knot;
  const uint16_t *from;
  uint16_t *to;
} proposal_t;

static uint32_t distance(const proposal_t *proposal, uint32_t member, uint32_t place) {
  return tessi_distance_to_go(proposal->solver, member, place);
}

static void mark(const tessi_knot_t *knot, uint8_t *marks, uint32_t member, uint32_t place,
                 uint32_t value) {
  TESSI_FOR_PLACES(covered, knot, &knot->members[member], place)
  marks[*covered] = (uint8_t)value;
}

static bool touches(const proposal_t *proposal, uint32_t member, uint32_t place, uint32_t other) {
  TESSI_FOR_PLACES(covered, proposal->knot, &proposal->knot->members[member], place) {
    if (proposal->solver->before[*covered] == other + 1) return true;
  }
  return false;
}

/* Nobody has claimed the place, and nobody comes from there onto the member's own. */
static bool may_enter(const proposal_t *proposal, uint32_t member, uint32_t place) {
  TESSI_FOR_PLACES(covered, proposal->knot, &proposal->knot->members[member], place) {
    const uint32_t other = proposal->solver->before[*covered] - 1U;
    if (proposal->solver->after[*covered]) return false;
    if (other != TESSI_ABSENT && other != member && proposal->to[other] != TESSI_NOWHERE &&
        touches(proposal, other, proposal->to[other], member))
      return false;
  }
  return true;
}

static void claim(proposal_t *proposal, uint32_t member, uint32_t place) {
  proposal->to[member] = (uint16_t)place;
  mark(proposal->knot, proposal->solver->after, member, place, member + 1);
}

/* ---- Changing order in a corridor ---- */

typedef struct {
  uint32_t behind, ahead;
} stride_t;

/* Counts the ways on, and if there is just one, takes it. A dead end with a member on its target is
 * none. */
static uint32_t go_on(const proposal_t *proposal, uint32_t member, stride_t *stride) {
  const tessi_member_t *walker = &proposal->knot->members[member];
  const tessi_ways_t *ways = tessi_ways_of(proposal->knot, walker, stride->ahead);
  uint32_t count = 0, onward = 0;
  for (uint32_t i = 0; i < ways->count; i++) {
    const uint32_t place = ways->to[i], other = proposal->solver->before[place] - 1U;
    if (place == stride->behind ||
        (other != TESSI_ABSENT && tessi_ways_of(proposal->knot, walker, place)->count == 1 &&
         distance(proposal, other, place) == 0))
      continue;
    onward = place;
    count++;
  }
  if (count == 1) *stride = (stride_t){stride->ahead, onward};
  return count;
}

/* Whether pushing along a corridor would leave the other on the wrong side. */
static bool would_trap(const proposal_t *proposal, uint32_t pusher, uint32_t pushed,
                       stride_t stride) {
  uint32_t ways = 1;
  while (ways == 1 &&
         distance(proposal, pusher, stride.ahead) < distance(proposal, pusher, stride.behind))
    ways = go_on(proposal, pusher, &stride);
  if (ways > 1) return false;
  if (proposal->knot->members[pushed].aim == TESSI_AIM_NONE) return ways == 0;
  return distance(proposal, pushed, stride.behind) < distance(proposal, pushed, stride.ahead) &&
         (ways == 0 || distance(proposal, pusher, stride.behind) == 0);
}

static bool can_back_out(const proposal_t *proposal, uint32_t member, uint32_t wanted) {
  stride_t stride = {wanted, proposal->from[member]};
  uint32_t ways = 1;
  while (ways == 1 && stride.ahead != wanted) ways = go_on(proposal, member, &stride);
  return ways > 1;
}

/* The member that this one should back away from and pull along, or TESSI_ABSENT. */
static uint32_t find_partner(const proposal_t *proposal, uint32_t member, uint32_t wanted) {
  const tessi_member_t *self = &proposal->knot->members[member];
  const uint32_t here = proposal->from[member];
  if (wanted == here || tessi_ways_of(proposal->knot, self, wanted)->count > 3) return TESSI_ABSENT;
  const tessi_ways_t *ways = tessi_ways_of(proposal->knot, self, here);
  uint32_t partner = TESSI_ABSENT;
  for (uint32_t i = 0; i < ways->count; i++) {
    const uint32_t other = proposal->solver->before[ways->to[i]] - 1U;
    if (other == TESSI_ABSENT || other == member || proposal->knot->members[other].size > 1)
      continue;
    if (ways->to[i] == wanted) {
      if (proposal->to[other] != TESSI_NOWHERE ||
          !would_trap(proposal, member, other, (stride_t){here, wanted}))
        continue;
      partner = other;
      break;
    }
    if (would_trap(proposal, other, member, (stride_t){here, wanted})) partner = other;
  }
  return partner != TESSI_ABSENT && can_back_out(proposal, member, wanted) ? partner : TESSI_ABSENT;
}

static void pull(proposal_t *proposal, uint32_t partner, uint32_t place) {
  if (proposal->to[partner] != TESSI_NOWHERE || !may_enter(proposal, partner, place)) return;
  const tessi_ways_t *ways =
      tessi_ways_of(proposal->knot, &proposal->knot->members[partner], proposal->from[partner]);
  for (uint32_t i = 0; i < ways->count; i++)
    if (ways->to[i] == place) claim(proposal, partner, place);
}

/* ---- Choosing ---- */

/* Its steps, and staying, nearest to its target first. Ties go to staying, and then by chance. */
static uint32_t rank_places(proposal_t *proposal, uint32_t member, uint16_t *places) {
  const uint32_t here = proposal->from[member];
  const tessi_ways_t *ways = tessi_ways_of(proposal->knot, &proposal->knot->members[member], here);
  uint64_t dice = proposal->solver->dice = tessi_mix(proposal->solver->dice);
  uint32_t keys[TESSI_MAX_WAYS + 1];
  for (uint32_t i = 0; i <= ways->count; i++, dice >>= 4) {
    const uint32_t place = i < ways->count ? ways->to[i] : here;
    const uint32_t key =
        distance(proposal, member, place) << 8 | (place == here ? 0 : 1 + (uint32_t)(dice % 16));
    uint32_t at = i;
    for (; at > 0 && keys[at - 1] > key; at--) {
      keys[at] = keys[at - 1];
      places[at] = places[at - 1];
    }
    keys[at] = key;
    places[at] = (uint16_t)place;
  }
  return ways->count + 1U;
}

static bool choose(proposal_t *proposal, uint32_t member);

/* NOLINTBEGIN(misc-no-recursion): no deeper than the knot has members */
static bool clear_place(proposal_t *proposal, uint32_t member, uint32_t place) {
  const tessi_member_t *self = &proposal->knot->members[member];
  TESSI_FOR_PLACES(covered, proposal->knot, self, place) {
    const uint32_t other = proposal->solver->before[*covered] - 1U;
    if (other == TESSI_ABSENT || proposal->to[other] != TESSI_NOWHERE || choose(proposal, other))
      continue;
    TESSI_FOR_PLACES(claimed, proposal->knot, self, place) {
      if (proposal->solver->after[*claimed] == member + 1) proposal->solver->after[*claimed] = 0;
    }
    return false;
  }
  return true;
}

/* Gives false if it had to stay where another wanted to be. */
static bool choose(proposal_t *proposal, uint32_t member) {
  uint16_t places[TESSI_MAX_WAYS + 1];
  const uint32_t count = rank_places(proposal, member, places);
  const uint32_t partner = proposal->knot->members[member].size == 1
                               ? find_partner(proposal, member, places[0])
                               : TESSI_ABSENT;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t place = places[partner == TESSI_ABSENT ? i : count - 1 - i];
    if (!may_enter(proposal, member, place)) continue;
    claim(proposal, member, place);
    if (!clear_place(proposal, member, place)) continue;
    if (i == 0 && partner != TESSI_ABSENT) pull(proposal, partner, proposal->from[member]);
    return true;
  }
  claim(proposal, member, proposal->from[member]);
  return false;
}
/* NOLINTEND(misc-no-recursion) */

/* ---- Checking ---- */

/* One that had to stay has taken its places back from whoever had claimed them. */
static bool is_sound(const proposal_t *proposal) {
  for (uint32_t i = 0; i < proposal->knot->member_count; i++) {
    const tessi_member_t *member = &proposal->knot->members[i];
    if (tessi_has_left(member, proposal->from[i])) continue;
    TESSI_FOR_PLACES(covered, proposal->knot, member, proposal->to[i]) {
      if (proposal->solver->after[*covered] != i + 1) return false;
    }
  }
  return true;
}

/* A bit for each member that cannot move until others have, who in turn wait for it. */
static uint64_t find_rings(const proposal_t *proposal) {
  uint64_t waits_for[TESSI_MAX_MEMBERS], waiting = 0;
  for (uint32_t i = 0; i < proposal->knot->member_count; i++) {
    waits_for[i] = 0;
    if (proposal->to[i] == proposal->from[i]) continue;
    TESSI_FOR_PLACES(covered, proposal->knot, &proposal->knot->members[i], proposal->to[i]) {
      const uint32_t other = proposal->solver->before[*covered] - 1U;
      if (other != TESSI_ABSENT && other != i) waits_for[i] |= (uint64_t)1 << other;
    }
    waiting |= (uint64_t)(waits_for[i] != 0) << i;
  }
  for (uint64_t before = 0; waiting != before;) {
    before = waiting;
    for (uint64_t left = before; left; left &= left - 1) {
      const uint32_t i = tessi_lowest_bit(left);
      if (!(waits_for[i] & waiting)) waiting &= ~((uint64_t)1 << i);
    }
  }
  return waiting;
}

/* Those in a ring have to step at once, which the crowd refuses if one is wide or two would cross.
 * With at most one diagonal, none can. */
static bool rings_can_turn(const proposal_t *proposal) {
  uint32_t diagonals = 0;
  for (uint64_t left = find_rings(proposal); left; left &= left - 1) {
    const uint32_t index = tessi_lowest_bit(left);
    const tessi_member_t *member = &proposal->knot->members[index];
    if (member->size > 1) return false;
    const tessi_ways_t *ways = tessi_ways_of(proposal->knot, member, proposal->from[index]);
    for (uint32_t i = 0; i < ways->count; i++)
      diagonals += ways->to[i] == proposal->to[index] && ways->diagonals >> i & 1;
  }
  return diagonals <= 1;
}

void tessi_solver_mark_places(tessi_solver_t *solver, const uint16_t *places) {
  const tessi_knot_t *knot = &solver->knot;
  memset(solver->before, 0, knot->area.count);
  for (uint32_t i = 0; i < knot->member_count; i++)
    if (!tessi_has_left(&knot->members[i], places[i]))
      mark(knot, solver->before, i, places[i], i + 1);
}

bool tessi_solver_propose(tessi_solver_t *solver, const uint16_t *from, const uint16_t *order,
                          uint32_t fixed, uint16_t *to) {
  const tessi_knot_t *knot = &solver->knot;
  proposal_t proposal = {solver, knot, from, to};
  tessi_solver_mark_places(solver, from);
  memset(solver->after, 0, knot->area.count);
  for (uint32_t i = 0; i < knot->member_count; i++)
    if (tessi_has_left(&knot->members[i], from[i])) to[i] = from[i];
  for (uint32_t i = 0; i < knot->member_count; i++) {
    const uint32_t member = order[i];
    if (tessi_has_left(&knot->members[member], from[member])) continue;
    if (i < fixed) {
      if (!may_enter(&proposal, member, to[member])) return false;
      claim(&proposal, member, to[member]);
    } else if (to[member] == TESSI_NOWHERE && !choose(&proposal, member)) {
      return false;
    }
  }
  return is_sound(&proposal) && rings_can_turn(&proposal);
}
