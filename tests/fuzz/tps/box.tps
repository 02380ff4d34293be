LM3=8
1 2 3
3 2 3
1 5 3
3 5 3
1 2 7
3 2 7
1 5 7
3 5 7
CURVES=1
POINTS=2
0 0 0
1 1 1
ID=first
SCALE=0.5
LM3=1
9 9 9
ID=second
