// Run a circuit over a window, a chapter at a time, newest first, and give the first chapter's best episode
// that ranks above a floor. With `whole`, give the last gate's words for every chapter instead. A set of
// episodes is a list of words of 18 decimal digits, one for each episode; [] is the empty set. So adding
// words counts, for 18 episodes at once, the sets that hold them, and rewriting the digits gives an AND or an
// OR.
CYPHER replan=skip
UNWIND $job.pieces AS piece
WITH piece.prefix AS prefix, piece.chapter AS chapter, piece.low AS low, piece.high AS high,
  (piece.low - piece.chapter) / 18 AS first, (piece.high - 1 - piece.chapter) / 18 AS last,
  $job.ones AS ones, [digit IN range(0, 9) | toString(digit)] AS digits

// An atom is the episodes in which at least so many of some edges hold.
// A seek is [relation, head or 0, least tail, greatest tail].
CALL (prefix, chapter, low, high, first, last, ones, digits) {
  UNWIND $job.atoms AS atom
  CALL (prefix, low, atom) {
    UNWIND atom.seeks AS seek
    WITH prefix + seek[0] AS shelf, seek[1] AS head, seek[2] AS least, seek[3] AS greatest
    CALL (shelf, head, least, greatest, low) {
      MATCH ()-[edge:HELD]->()
      USING INDEX SEEK edge:HELD(shelf, head, tail)
      WHERE edge.shelf = CASE WHEN head <> 0 THEN shelf END
        AND edge.head = head AND least <= edge.tail <= greatest AND edge.until > low
      RETURN edge
      UNION ALL
      MATCH ()-[edge:HELD]->()
      USING INDEX SEEK edge:HELD(shelf, tail, until)
      WHERE edge.shelf = CASE WHEN head = 0 THEN shelf END
        AND least <= edge.tail <= greatest AND edge.until > low
      RETURN edge
    }
    RETURN collect(edge) AS edges
  }
  // A stored union serves only if these are all of its edges. Busy edges have words, and the rest only
  // bounds.
  WITH edges, atom.least AS least,
    [kept IN [edge IN edges | edge[atom.united]] WHERE kept[0] = size(edges) | kept[1..]] AS unions
  WITH least, unions, CASE
    WHEN unions = [] AND size(edges) >= least THEN [edge IN edges | [edge, edge.words]]
    ELSE []
  END AS pairs
  WITH least, [pair IN pairs WHERE pair[1] IS NOT NULL | pair[1][first..last + 1]] AS busy,
    unions + [pair IN pairs WHERE pair[1] IS NULL | pair[0].bounds] AS quiet
  CALL (quiet, chapter, low, high, first, last, ones) {
    CALL (quiet, chapter, low, high, first, last, ones) {
      UNWIND quiet AS bounds
      UNWIND [i IN range(0, size(bounds) - 1, 2)
        WHERE bounds[i] < high AND coalesce(bounds[i + 1], high) > low] AS i
      WITH bounds[i] - chapter AS start, coalesce(bounds[i + 1], high) - chapter AS stop
      UNWIND range(start / 18, (stop - 1) / 18) AS slot
      WITH slot, start - slot * 18 AS start, stop - slot * 18 AS stop WHERE first <= slot <= last
      RETURN slot, coalesce(ones[stop], ones[18]) - CASE WHEN start > 0 THEN ones[start] ELSE 0 END AS word
      UNION ALL
      UNWIND CASE WHEN quiet <> [] THEN range(first, last) END AS slot
      RETURN slot, null AS word
    }
    WITH slot, collect(word) AS words
    ORDER BY slot
    RETURN collect(words) AS scattered
  }
  // A digit holds up to 9, so many words are added a few at a time, and the counts clipped in between.
  WITH least, busy, quiet, scattered,
    ones[18] * least AS full, digits[least] AS enough, digits[1..least] AS too_few
  RETURN collect(CASE
    WHEN size(busy) + size(quiet) = 0 THEN []
    WHEN size(busy) + size(quiet) = 1 THEN
      coalesce(busy[0], [words IN scattered | reduce(sum = 0, word IN words | sum + word)])
    ELSE [counts IN [words IN [slot IN range(0, last - first) |
      [list IN busy | list[slot]] + coalesce(scattered[slot], [])
    ] |
      reduce(counts = 0, i IN range(0, size(words) - 1, 9 - least) | CASE
        WHEN counts = full THEN full
        ELSE toInteger(reduce(
          text = toString(reduce(sum = counts, word IN words[i..i + 9 - least] | sum + word)),
          digit IN digits[least + 1..size(words) + 1] | replace(text, digit, enough)
        ))
      END)
    ] | CASE
      WHEN least = 1 THEN counts
      ELSE toInteger(replace(
        reduce(text = toString(counts), digit IN too_few | replace(text, digit, '0')), enough, '1'
      ))
    END]
  END) AS atoms
}

// The gates come in levels, and each reads sets of the levels before. A gate needs all of its inputs,
// one of them, or for a NOT none. `[x IN [value] | ...][0]` is how Cypher names a value inside an expression.
WITH chapter, low, high, first, range(0, last - first) AS slots, ones[18] AS full, digits, atoms
WITH chapter, low, high, first, slots, digits, reduce(sets = atoms, level IN $job.levels |
  sets + [gate IN level |
  [inputs IN [[input IN [i IN gate.inputs | sets[i]] WHERE size(input) > 0]] | CASE
    WHEN gate.needs = 0 THEN [slot IN slots | full - coalesce(inputs[0][slot], 0)]
    WHEN size(inputs) < gate.needs THEN []
    WHEN size(inputs) = 1 THEN inputs[0]
    WHEN gate.needs = 1 THEN [more IN [digits[2..size(inputs) + 1]] | [slot IN slots | toInteger(reduce(
      text = toString(reduce(sum = 0, input IN inputs | sum + input[slot])),
      digit IN more | replace(text, digit, '1')
    ))]][0]
    ELSE [too_few IN [digits[1..size(inputs)]] | [slot IN slots | CASE
      WHEN any(input IN inputs WHERE input[slot] = 0) THEN 0
      ELSE toInteger(replace(reduce(
        text = toString(reduce(sum = 0, input IN inputs | sum + input[slot])),
        digit IN too_few | replace(text, digit, '0')
      ), digits[size(inputs)], '1'))
    END]][0]
  END][0]
]) AS sets

// A group is up to 9 sets, each of which adds the group's unit to the rank of its episodes.
WITH chapter + first * 18 AS origin, low, high, slots, digits, sets[-1] AS words,
  [group IN $job.groups | [input IN [i IN group | sets[i]] WHERE size(input) > 0]] AS groups,
  $job.units AS units, $job.floor AS floor, $job.all_count AS all_count, $job.powers AS powers
CALL (origin, low, high, slots, digits, groups, units, floor, all_count, powers) {
  UNWIND CASE WHEN $job.whole THEN [] ELSE slots END AS slot
  WITH slot, [group IN groups | reduce(sum = 0, input IN group | sum + input[slot])] AS counts
  WHERE all_count OR any(count IN counts WHERE count > 0)
  WITH slot, counts, range(0, size(counts) - 1) AS places
  // The most favourable digit of each count bounds the ranks of all 18 episodes.
  WHERE reduce(most = 0, i IN places | most + units[i] * CASE
    WHEN counts[i] = 0 THEN 0
    WHEN units[i] > 0 THEN reduce(top = 1, digit IN range(2, size(groups[i])) |
      CASE WHEN toString(counts[i]) CONTAINS digits[digit] THEN digit ELSE top END)
    WHEN counts[i] < powers[17] THEN 0
    ELSE [digit IN range(0, 9) WHERE toString(counts[i]) CONTAINS digits[digit]][0]
  END) > floor
  UNWIND range(0, 17) AS digit
  WITH origin + slot * 18 + digit AS ordinal, counts, powers[digit] AS power, places
  WITH ordinal, counts, power, reduce(rank = 0, i IN places | rank + counts[i] / power % 10 * units[i]) AS rank
  WHERE rank > floor AND low <= ordinal < high AND NOT ordinal IN $job.prohibited
    AND (all_count OR any(count IN counts WHERE count / power % 10 > 0))
  RETURN max([rank, ordinal]) AS best
}
WITH origin, words, best
WHERE $job.whole OR best IS NOT NULL
RETURN best, origin, CASE WHEN $job.whole THEN words END AS words
LIMIT $chapters
