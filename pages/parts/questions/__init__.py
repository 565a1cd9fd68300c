"""The controls of the questions that follow a picture."""
