WITH as_read AS NOT MATERIALIZED (
    SELECT a.*, e.paper_id, e.extractor, e.origin, step.changes, step.is_rejection,
        -- A record's correction may set these for its numbers, and the cast below takes no unknown field.
        NULL::VARCHAR AS defence, NULL::VARCHAR AS target_model, NULL::VARCHAR AS dataset
    FROM store.attacks AS a
    JOIN extractions AS e USING (extraction_id)
    LEFT JOIN (FROM store.correction_steps WHERE is_last AND measurement_id IS NULL) AS step
        ON step.paper_id = e.paper_id AND step.record_as_read = [a.family, a.knowledge, a.domain, a.mode]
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
