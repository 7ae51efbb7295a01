; Tiles slide into the one vacant square.
(define (domain eight-puzzle)
  (:requirements :strips :typing)
  (:types tile cell)
  (:predicates (at ?t - tile ?c - cell) (vacant ?c - cell) (next-to ?a ?b - cell))
  (:action slide :parameters (?t - tile ?from ?to - cell)
    :precondition (and (at ?t ?from) (next-to ?from ?to) (vacant ?to))
    :effect (and (at ?t ?to) (vacant ?from) (not (at ?t ?from)) (not (vacant ?to)))))
