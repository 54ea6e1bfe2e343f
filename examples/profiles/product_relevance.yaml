# A system from FRAME's appendix I.5. The paper withholds its answers: these are model-labelled from its description.
format: 1
system: Product relevance
description: Filters and orders search results by how well a seller's description fits the search.
threat_actor: a seller

domain: nlp
task: classification
data_type: text
architecture: transformer

digital_access: easy
physical_access: impossible
serving_feedback: decision
query_volume: thousands
input_validation: basic
feature_engineering: none
serving_metrics: hard

model_knowledge: task
training_data_knowledge: moderate
surrogate_data: easy

training_data_access: moderate
label_access: hard
training_validation: basic
parameter_access: very_hard
retraining_frequency: monthly
training_method: fine_tuning
online_evaluation: ab_testing
training_feedback: none
training_metrics: impossible

wrong_output: high
hidden_trigger: high
wrong_for_group: high
wrong_for_all: high
membership_leak: low
statistics_leak: low
record_leak: low
model_copy: medium
slow_for_all: medium
slow_for_some: low
slow_training: low
