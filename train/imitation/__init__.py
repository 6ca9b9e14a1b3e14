"""The data from which `train.imitate` and `train.svm` learn: a teacher's decisions, or a recorded player's.

`teacher` loads the agent to clone, and `recordings` picks the games and the player from official replays.
`replays` is the network's dataset of those. `svm_examples` is the SVM's, which `svm_fitting` fits.
"""
