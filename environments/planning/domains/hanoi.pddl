; The top disc of a pile moves onto an empty peg or a larger disc.
(define (domain hanoi)
  (:requirements :strips :typing)
  (:types disc peg - support)
  (:predicates (on ?d - disc ?s - support) (clear ?s - support) (fits-on ?d - disc ?s - support))
  (:action move :parameters (?d - disc ?from ?to - support)
    :precondition (and (clear ?d) (on ?d ?from) (fits-on ?d ?to) (clear ?to))
    :effect (and (on ?d ?to) (clear ?from) (not (on ?d ?from)) (not (clear ?to)))))
