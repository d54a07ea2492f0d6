"""Deep transfer active learning (Kasai et al. 2019). This file imports nothing, because importing torch is slow."""
