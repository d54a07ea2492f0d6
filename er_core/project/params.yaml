# The settings of an er project. Edit them, then `er run` this folder. Your comments and changes are kept.
format: 1

# For several tables: link expects few duplicates within each, and dedupe any number. Null is link, or dedupe for one.
task: null

# Where the data comes from. A relative path starts at this folder. `er` copies each of these into data/, and the
# stages read only the copies, so before a bare `dvc repro` take up changes with `er refresh`.
# A table's path may be a pattern such as exports/*.csv. With a `query` it is an SQLite file, or env:NAME for the
# database whose URL is in that variable. The other reading options are worked out from the file where they are null.
# One table is `table`, and two to link are `left` and `right`. Several have names of your own, and a record is NAME:ID.
tables:

# Of several tables, those that surely have no duplicates, such as [billing]. How rare they are in the rest is found.
duplicate_free: []

# A matches.csv or entities.csv. Only the simulated labeller and the evaluation read it.
truth:

# A saved model (a project's results/model, or models:/NAME@champion) to apply in place of learning.
model:

# Labelled tasks to learn from first: folders in the benchmarks' layout, or earlier projects.
sources: []

# A fastText .bin of 300 dimensions, for dtal. With none, one is trained on the tables.
vectors: null

# A CSV file of words or phrases that mean the same, one group a row, such as: UK,United Kingdom,Britain
synonyms: null

# What is worked out from the values, unless you say otherwise. The report shows what was used.
columns:
  ignore: []  # columns that are no evidence, such as [exported_at]
  only: []    # match on these columns and their partners alone, such as [name, postcode]
  types: {}   # text, number or date, such as {postcode: text, born: "date:dmy"}
  align: []   # the columns that say the same thing, such as [name=first+last]

# Hard rules, which only a label overrides. Name a column of either table, or both as LEFT=RIGHT. It may be ignored above.
rules:
  must_agree: []    # matches have the same value, and a blank matches nothing, such as [country]
  never_differ: []  # different values never match, and a blank may match any, such as [tax_number]
  same_if: []       # rows with equal values are one entity, unless blank, such as [email, surname+birth_date]

# What scores the candidates: similarity, or dtal (the network of Kasai et al.).
matcher: similarity

# What to set beside the result, on the same candidates: classical (six learners), and the other matcher.
baselines: []

# Seeds whatever a matcher draws at random.
seed: 0

block:
  neighbours: 10  # candidates kept for each record: more find more matches, and take longer

learn:
  budget: 0       # top the labels up to this many, with questions answered from the truth
  round_size: 10  # how many of those questions are asked before the matcher learns again

# The paper's own settings are transfer: reversal, batch_size: 16, null for the limits, and learn.round_size: 20.
dtal:
  transfer: adaptation  # learn from the sources or generated tasks, and adapt to your tables; or reversal, sources, none
  sampler: confident-partition  # or confident, partition, entropy
  batch_size: 32
  source_pairs: 6000      # the most pairs drawn from each source
  seen_of_sources: 24000  # of 20 epochs, none starts once this many pairs have been trained on
  seen_in_a_round: 1500   # the same, after each round of answers

rank:
  feature: none  # add the ranking feature of Nguyen and Ichise to the matcher and the baselines: logistic or lambdamart

resolve:
  cardinality: auto  # for linking: auto, one-to-one, many-to-one (one link a left record), one-to-many or many-to-many
  precision: null    # a precision to hold, such as 0.99; the doubtful pairs go to results/review.csv

# Your own rows with their entities, in results/tables/.
export:
  format: csv  # or parquet, xlsx, none
  golden: {}   # which value a golden record takes, if not the commonest: {name: longest, email: "latest:updated"}
  trust: []    # tables whose values come before the commonest, the most trusted first, such as [right, left]
  groups: []   # columns that come from one record, such as [[street, city, zip]]; a group of one stands alone
  find_groups: true  # whether groups among the other columns are found from their values
  database: null     # also write the results to an SQLite file, or to env:NAME, whose URL is in that variable
  database_schema: null  # for PostgreSQL; with none, the connection's own
  database_prefix: er_   # the tables are er_entities, er_golden and er_changes

# How far `er run` and `dvc repro` let things move from the last good run before they stop. 1 allows anything.
gates:
  rows: 0.3       # the share of its rows that a table may lose, or gain
  blanks: 0.2     # the rise in a column's share of blanks
  values: 0.3     # the change in the share of a column's values that have their usual form
  entities: 0.02  # the share of entities that may merge, or split; five times the usual number always may

gpu:
  remote: null       # a DVC remote that carries your records to a GPU worker that does not share this folder
  wait_seconds: 600  # how long a stage waits for a busy GPU worker before it runs here

# A Dask cluster to block, compare and score on. It changes no result.
cluster:
  scheduler: null  # its address, such as tcp://10.0.0.5:8786
  storage: null    # a folder or URL that carries your records to its workers; with none, this project's cache/

tracking:
  name: null            # of the experiment and the registered model, if not this folder's; projects may share one
  send_data: false      # whether a remote MLflow server also gets the report and the model, which hold your data
  promotion_labels: 20  # labels newer than the champion that it takes to replace it
  keep_days: null       # prune runs older than this, and with them the values of deleted records; null keeps all
