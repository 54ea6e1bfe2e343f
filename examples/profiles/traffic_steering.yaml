# A system from FRAME's appendix I.2. The paper withholds its answers: these are model-labelled from its description.
format: 1
system: Traffic steering
description: Moves mobile devices between cells when their quality of service looks abnormal.
threat_actor: a botnet of phones

domain: network
task: anomaly_detection
data_type: time_series
architecture: unknown

digital_access: easy
physical_access: moderate
serving_feedback: decision
query_volume: thousands
input_validation: basic
feature_engineering: some
serving_metrics: hard

model_knowledge: algorithm
training_data_knowledge: very_hard
surrogate_data: moderate

training_data_access: easy
label_access: hard
training_validation: basic
parameter_access: very_hard
retraining_frequency: weekly
training_method: fine_tuning
online_evaluation: monitoring
training_feedback: none
training_metrics: impossible

wrong_output: medium
hidden_trigger: high
wrong_for_group: high
wrong_for_all: critical
membership_leak: low
statistics_leak: low
record_leak: low
model_copy: low
slow_for_all: high
slow_for_some: medium
slow_training: low
