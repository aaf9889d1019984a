seed: 0

data:
  source: data/sample
  species: []  # keep only these; empty keeps all
  aliases: {}  # other names for a species, such as {barite: baryte}
  min_count: 1  # leave out species with fewer photos
  encoding: utf-8  # of a text manifest
  columns:  # of a manifest, by name or number, where they are not recognised; false for none
    path: null
    url: null
    label: null
    group: null
    split: null
    fold: null
    sha256: null
  downloads:
    per_host: 4  # requests at a time
    timeout: 30  # seconds of silence
    max_megabytes: 100
    skip: []  # hosts or addresses to go without

dedup:
  backbone: timm/vit_small_patch14_dinov2.lvd142m

split:
  ratios: [8, 1, 1]
  imbalance: null

recipe: frozen  # frozen, adapt or paper
variants: [baseline, feb, cfl, crt, feb-cfl, feb-crt, cfl-crt, feb-cfl-crt]

feb:
  tau: 1  # weight of the log prior in the loss

cfl:
  gamma: 0.0003  # weight of the centre loss
  center_lr: 0.5
  refresh_every: 5  # epochs between new sampling weights

crt:
  tau: auto  # as feb.tau; auto is chosen on held-out photos, and is 1 under `paper`

recipes:
  frozen:  # a small neck on cached features: any laptop
    backbone: google/siglip2-base-patch16-224
    size: 224
    layers: [4, 8, 10]
    name_prior: true
    neck: 64
    inner_folds: 5
    epochs: {feb: 15, cfl: 10, crt: 25}
    batch_size: 128
    min_batches: 8  # in an epoch, however small the collection
    lr: 0.2
    crt_lr: 0.5
    momentum: 0.9
    weight_decay: 0.01  # up to 1,000 photos; beyond, it falls with the square root of their number
  adapt:  # adapters inside the backbone: a GPU and a large collection
    backbone: google/siglip2-base-patch16-224
    size: 224
    name_prior: true
    bottleneck: 16
    epochs: {feb: 6, cfl: 2, crt: 2}
    batch_size: 32
    min_batches: 1
    lr: 0.01
    crt_lr: 0.01
    momentum: 0.9
    weight_decay: 0.0005
  paper:  # the first paper's settings
    backbone: resnet50.tv_in1k
    size: 224
    epochs: {feb: 60, cfl: 40, crt: 10}
    batch_size: 128
    min_batches: 1
    lr: 0.02
    crt_lr: 0.001
    momentum: 0.9
    weight_decay: 0.0005

fusion:
  backbones: []  # the second paper: any of alexnet, vgg16 and vgg19

precision: auto  # the fastest that this machine has, or float32
launcher: python  # for several GPUs: torchrun --standalone --nproc-per-node 4
