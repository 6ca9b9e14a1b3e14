"""`rule`: a scripted fleet. It decides from the present sight alone, so it can label any position."""
