"""Makes ResNet12 backbones by the two papers' recipes, and with them the weights in `assets`."""
