"""The marking site that `autograder review` serves."""
