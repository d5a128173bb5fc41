% Activities of two people in CAVIAR's lobby. The numbers are first guesses, which each fold fits anew.
% `within` is in pixels, and `linked` in body sizes, directly or through others.

either(a, b).
either(b, a).

stays(P) :- inactive(P) ; active(P).
% A bag has a track like a person's, but is not seen to move.
person(P) :- until((walking(P) ; running(P) ; active(P) ; abrupt(P)), new_pair).
people :- person(a), person(b).

% Moving together: in one group for a while, at one heading and pace.
walk :- walking(a), walking(b).
abreast :- linked(1.0), aligned, in_step.
0.7::moving :- walk, linked(0.5), abreast.
0.7::moving :- walk, linked(0.8), abreast.
0.3::moving :- walk, linked(1.0), happened_within((linked(0.8), abreast), 2).
% Once they have set off together, they stay so until they stop or part.
0.6::moving :- until(held_for((walk, abreast, linked(0.8)), 1), (\+ walk ; \+ linked(1.5) ; new_pair)).

% Meeting: close, and going nowhere.
calm :- \+ happened_within((abrupt(a) ; abrupt(b) ; running(a) ; running(b)), 3).
0.8::meeting :- people, calm, stays(a), stays(b), within(25).
0.5::meeting :- people, calm, active(a), active(b), within(50).
0.3::meeting :- people, calm, either(P, _), stays(P), within(25).

% Fighting: close, with abrupt movement.
0.8::fighting :- either(P, Q), abrupt(P), \+ inactive(Q), within(50).
0.5::fighting :- within(65), \+ inactive(a), \+ inactive(b),
    happened_within(((abrupt(a) ; abrupt(b)), within(50)), 1).

% Leaving an object: it has just appeared, beside somebody, and does not move.
0.8::leaving :- either(P, O), person(P), \+ person(O), happened_within((appears(O), within(50)), 1.5).

query(meeting).
query(moving).
query(fighting).
query(leaving).
