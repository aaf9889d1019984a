stages:
  scan:
    desc: Check the settings and list the source
    cmd: python -m stages.scan
    always_changed: true
    deps: [data/sample]
    params: [data, dedup, recipes, fusion]
    outs: [work/listing.jsonl, work/backbones.json, reports/fusion/backbones.txt]

  ingest:
    desc: Fetch and decode each photo once
    cmd: python -m stages.ingest
    deps:
      - work/listing.jsonl
      - stages/ingest.py
      - src/mineralid/data/ingest.py
      - src/mineralid/data/labels.py
      - src/mineralid/data/sources
      - src/mineralid/data/downloads
      - src/mineralid/data/photos.py
      - src/mineralid/data/colour.py
      - src/mineralid/data/store.py
    params: [data]
    outs: [work/store]

  dedup:
    desc: Find copies and second shots
    cmd: python -m stages.dedup
    deps:
      - work/store
      - work/backbones.json
      - stages/dedup.py
      - src/mineralid/data/clusters.py
      - src/mineralid/data/duplicates
      - src/mineralid/models/features.py
      - src/mineralid/models/encoder.py
      - src/mineralid/models/view.py
      - src/mineralid/models/backbones
      - src/mineralid/models/fused.py
      - src/mineralid/models/head.py
      - src/mineralid/models/quantise.py
    params: [dedup]
    outs: [work/duplicates.parquet]

  split:
    desc: Split by species, with each group on one side
    cmd: python -m stages.split
    deps:
      - work/store
      - work/duplicates.parquet
      - stages/split.py
      - src/mineralid/data
      - src/mineralid/audit
      - src/mineralid/pages
    params: [seed, split]
    outs: [work/split.parquet, reports/photos.csv, reports/audit.html]

  embed:
    desc: Cache the frozen backbone's features
    cmd: ${launcher} -m stages.embed
    deps:
      - work/store
      - work/split.parquet
      - work/backbones.json
      - stages/embed.py
      - src/mineralid/data/partition.py
      - src/mineralid/models
      - src/mineralid/training/collection.py
      - src/mineralid/training/embed.py
      - src/mineralid/training/naming.py
      - src/mineralid/training/prepared.py
      - src/mineralid/training/ranks.py
      - src/mineralid/training/sampling.py
      - src/mineralid/training/stem.py
      - src/mineralid/variants.py
    params: [seed, precision, recipe, "recipes.${recipe}"]
    outs: [work/features]

  feb:
    desc: Step 1, with and without feature extraction balancing
    cmd: ${launcher} -m stages.train feb
    deps:
      - work/store
      - work/split.parquet
      - work/features
      - stages/train.py
      - src/mineralid/data/partition.py
      - src/mineralid/models
      - src/mineralid/training
      - src/mineralid/variants.py
    params: [seed, precision, recipe, "recipes.${recipe}", variants, feb]
    outs: [checkpoints/feb]

  cfl:
    foreach:
      plain: {method: feb}
      core: {method: cfl}  # Only this half reads the `cfl` settings.
    do:
      desc: Step 2, without (plain) and with (core) core feature learning
      cmd: ${launcher} -m stages.train cfl-${key}
      deps:
        - work/store
        - work/split.parquet
        - work/features
        - checkpoints/feb
        - stages/train.py
        - src/mineralid/data/partition.py
        - src/mineralid/models
        - src/mineralid/training
        - src/mineralid/variants.py
      params: [seed, precision, recipe, "recipes.${recipe}", variants, feb.tau, "${item.method}"]
      outs: ["checkpoints/cfl-${key}"]

  crt:
    foreach: [plain, core]
    do:
      desc: Step 3, classifier re-training
      cmd: ${launcher} -m stages.train crt-${item}
      deps:
        - work/store
        - work/split.parquet
        - work/features
        - checkpoints/cfl-${item}
        - stages/train.py
        - src/mineralid/data/partition.py
        - src/mineralid/models
        - src/mineralid/training
        - src/mineralid/variants.py
      params: [seed, precision, recipe, "recipes.${recipe}", variants, crt]
      outs: ["checkpoints/crt-${item}"]

  evaluate:
    desc: Calibrate, test and save each variant
    cmd: python -m stages.evaluate
    deps:
      - work/store
      - work/split.parquet
      - work/features
      - checkpoints
      - stages/evaluate.py
      - src/mineralid/data/partition.py
      - src/mineralid/data/tables.py
      - src/mineralid/models
      - src/mineralid/training
      - src/mineralid/evaluation
      - src/mineralid/variants.py
    params: [seed, data.source, precision, recipe, "recipes.${recipe}", variants, feb, cfl, crt]
    metrics: [reports/metrics.json]
    outs:
      - reports/validation.json
      - reports/predictions.csv
      - reports/species.csv
      - reports/differences.csv
      - reports/curves.csv
      - reports/plots
      - models: {persist: true}  # The last good models stay until the new ones are whole.

  fusion:
    foreach: ${fusion.backbones}
    do:
      desc: The second paper's bi-layer fusion with an SVM
      cmd: python -m stages.fusion ${item}
      deps:
        - work/store
        - work/split.parquet
        - stages/fusion.py
        - src/mineralid/data/partition.py
        - src/mineralid/data/tables.py
        - src/mineralid/models/view.py
        - src/mineralid/training/collection.py
        - src/mineralid/fusion
        - src/mineralid/plotting.py
        - src/mineralid/evaluation/answers.py
        - src/mineralid/evaluation/metrics.py
      params: [seed, data.source]
      metrics: ["reports/fusion/${item}.json"]
      outs: ["reports/fusion/${item}"]

  report:
    desc: Draw the figures and the report
    cmd: python -m stages.report
    deps:
      - work/store
      - work/split.parquet
      - checkpoints
      - models
      - reports/metrics.json
      - reports/validation.json
      - reports/curves.csv
      - reports/differences.csv
      - reports/fusion
      - stages/report.py
      - src/mineralid/data/partition.py
      - src/mineralid/data/tables.py
      - src/mineralid/models
      - src/mineralid/training
      - src/mineralid/evaluation
      - src/mineralid/report
      - src/mineralid/pages
      - src/mineralid/plotting.py
      - src/mineralid/variants.py
    params: [data.source, fusion]
    outs: [reports/figures, reports/index.html]

  track:
    desc: Give MLflow any result that it lacks
    cmd: python -m stages.track
    always_changed: true
    deps: [reports/metrics.json, reports/index.html]

plots:
  - Confusion of the fullest variant:
      template: confusion_normalized
      x: {reports/plots/predictions.csv: predicted}
      y: {reports/plots/predictions.csv: label}
  - Recall by species:
      template: bar_horizontal
      x: {reports/plots/species.csv: recall}
      y: {reports/plots/species.csv: species}
  - Training loss:
      x: epoch
      y: {reports/plots/curves.csv: loss}
  - Validation mAcc:
      x: epoch
      y: {reports/plots/curves.csv: val_macc}
