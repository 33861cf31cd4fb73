"""The CTC head over the encoder's frames: training with PyTorch, and use without it."""
