"""`svm`: a support vector classifier that mines, and a fixed rule that goes home.

Begin with `bot`. `features` computes the input of the classifier.
"""
