"""Deep transfer active learning (Kasai et al. 2019). The package itself imports nothing, since torch is slow to."""
