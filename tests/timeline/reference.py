"""The timeline's rules by brute force, one episode at a time, sharing no code with kgmem's matcher."""

from collections import Counter
from fractions import Fraction

from kgmem import Blank, Var


def typed(triples):
    """A set in which 1, 1.0 and True differ."""
    return {(head, relation, (type(tail), tail)) for head, relation, tail in triples}


def _same(a, b):
    return type(a) is type(b) and a == b


def _is_variable(term):
    return isinstance(term, (Var, Blank))


def _fits(variable, term):
    return isinstance(variable, Var) or isinstance(term, Blank)


def distinct(triples):
    return list({(*triple, type(triple[2])): triple for triple in triples}.values())


def leaves(cue):
    heads = [head for head, _, _ in cue]
    return [triple for triple in distinct(cue) if not _is_variable(triple[2]) or triple[2] not in heads]


def _stands(node, part, cue, episode):
    if not _is_variable(part):
        return _same(node, part)
    return _fits(part, node) and all(
        any(r == relation and _same(t, node) and _stands(h, head, cue, episode) for h, r, t in episode)
        for head, relation, tail in cue
        if tail == part
    )


def leaf_holds(leaf, cue, episode):
    head, relation, tail = leaf
    return any(
        r == relation
        and (_fits(tail, t) if _is_variable(tail) else _same(tail, t))
        and _stands(h, head, cue, episode)
        for h, r, t in episode
    )


def unifies(cue, episode, binding=None):
    binding = binding or {}
    if not cue:
        return True
    for triple in episode:
        extended = dict(binding)
        if triple[1] == cue[0][1] and all(
            (_fits(part, term) and _same(extended.setdefault(part, term), term))
            if _is_variable(part)
            else _same(part, term)
            for part, term in ((cue[0][0], triple[0]), (cue[0][2], triple[2]))
        ):
            blanks = [term for part, term in extended.items() if isinstance(part, Blank)]
            if len(set(blanks)) == len(blanks) and unifies(cue[1:], episode, extended):
                return True
    return False


def match(episodes, cue, negative=(), before=None, after=None, prohibit=(), exact=False, weights=None):
    """Time, cardinality, score, cue size and graph match, or None. `episodes` maps times to triples."""
    signed = [(leaf, cue, 1) for leaf in leaves(cue)] + [(leaf, negative, -1) for leaf in leaves(negative)]
    weight_of = {(*leaf, type(leaf[2])): Fraction(weight) for leaf, weight in (weights or {}).items()}
    ranked = []
    for time, episode in episodes.items():
        if (
            time in prohibit
            or (before is not None and time >= before)
            or (after is not None and time <= after)
        ):
            continue
        whole = unifies(cue, episode)
        held = [
            (leaf, sign)
            for leaf, source, sign in signed
            if (whole if sign > 0 and (whole or exact) else leaf_holds(leaf, source, episode))
        ]
        whole = whole and all(sign > 0 for _, sign in held)
        score = sum(sign * weight_of.get((*leaf, type(leaf[2])), 1) for leaf, sign in held)
        if whole or (held and not exact):
            found = time, sum(sign for _, sign in held), float(score), len(signed), whole
            ranked.append(((whole, 0 if whole else score, time), found))
    return max(ranked)[1] if ranked else None


def intervals(episodes, cue):
    runs, ongoing = [], False
    for time, episode in episodes.items():
        holds = unifies(cue, episode)
        if holds:
            runs.append((runs.pop()[0] if ongoing else time, time))
        ongoing = holds
    return runs


def isomorphic(ours, theirs):
    def shapes(triples):
        return Counter(
            tuple(None if isinstance(t, Blank) else (type(t), t) for t in triple) for triple in triples
        )

    ours, order, seen = distinct(ours), [], set()
    if shapes(ours) != shapes(theirs):
        return False
    while ours:  # joined triples first, to keep the search short
        ours.sort(key=lambda triple: -sum(isinstance(t, Blank) and t not in seen for t in triple))
        order.append(ours.pop())
        seen.update(order[-1])
    return unifies(order, theirs)


def figures(found):
    return found and (found.time, found.cardinality, found.score, found.cue_size, found.graph_match)
