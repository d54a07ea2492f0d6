"""The experiments of Kasai et al. 2019 and of Nguyen and Ichise 2016, as a DVC pipeline of their own."""
