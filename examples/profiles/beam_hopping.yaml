# A system from FRAME's appendix I.4. The paper withholds its answers: these are model-labelled from its description.
format: 1
system: Beam hopping
description: Chooses which of a satellite's beams to switch on, from the demand in each cell.
threat_actor: a botnet of terminals

domain: network
task: control
data_type: time_series
architecture: unknown

digital_access: easy
physical_access: hard
serving_feedback: decision
query_volume: thousands
input_validation: basic
feature_engineering: some
serving_metrics: moderate

model_knowledge: task
training_data_knowledge: very_hard
surrogate_data: moderate

training_data_access: moderate
label_access: impossible
training_validation: basic
parameter_access: very_hard
retraining_frequency: monthly
training_method: fine_tuning
online_evaluation: monitoring
training_feedback: none
training_metrics: impossible

wrong_output: high
hidden_trigger: high
wrong_for_group: high
wrong_for_all: critical
membership_leak: none
statistics_leak: low
record_leak: low
model_copy: low
slow_for_all: critical
slow_for_some: high
slow_training: medium
