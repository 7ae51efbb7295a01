; A walker follows the passages of a maze.
(define (domain maze)
  (:requirements :strips :typing)
  (:types walker cell)
  (:predicates (at ?w - walker ?c - cell) (passage ?a ?b - cell))
  (:action walk :parameters (?w - walker ?from ?to - cell)
    :precondition (and (at ?w ?from) (passage ?from ?to))
    :effect (and (at ?w ?to) (not (at ?w ?from)))))
