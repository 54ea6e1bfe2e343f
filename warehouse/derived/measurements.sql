WITH as_read AS NOT MATERIALIZED (
    SELECT m.*, e.paper_id, e.sha256, e.extractor, e.origin, e.run_id, step.changes, step.is_rejection
    FROM store.measurements AS m
    JOIN extractions AS e USING (extraction_id)
    LEFT JOIN (FROM store.correction_steps WHERE is_last) AS step ON step.measurement_id = m.measurement_id
),
corrected AS (
    SELECT unnest(cast_to_type(to_json(map_concat(
        to_json(as_read)::MAP(VARCHAR, JSON), changes::JSON::MAP(VARCHAR, JSON)
    )), as_read))
    FROM as_read
    WHERE NOT is_rejection
)
SELECT *, false AS is_corrected FROM as_read WHERE changes IS NULL
UNION ALL
-- A corrected family brings its objective along, but for the one family whose objective depends on the row.
SELECT * REPLACE (
    if(family = 'model_poisoning', if(is_targeted IS false, 'availability', 'integrity'), objective) AS objective
), true
FROM corrected
