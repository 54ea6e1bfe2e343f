WITH scoped AS (
    SELECT r.*, year, is_retracted IS TRUE AS is_retracted
    FROM attack_records AS r
    JOIN papers USING (paper_id)
    WHERE $scope IN (domain, 'all')
)
SELECT
    count(DISTINCT paper_id) AS n_papers,
    count(*) AS n_records,
    count(success_rate) AS n_rated_records,
    count(*) FILTER (is_corrected) AS n_corrected,
    min(year) AS first_year,
    max(year) AS last_year,
    count(DISTINCT paper_id) FILTER (origin = 'starter') AS n_starter,
    count(DISTINCT paper_id) FILTER (origin <> 'starter' AND extractor = 'llm') AS n_llm,
    count(DISTINCT paper_id) FILTER (origin <> 'starter' AND extractor = 'rules') AS n_rules,
    (SELECT count(DISTINCT paper_id) FROM scoped WHERE is_retracted) AS n_retracted,
    (
        SELECT count(*) FROM measurements JOIN papers USING (paper_id)
        WHERE is_retracted IS NOT TRUE AND $scope IN (domain, 'all')
    ) AS n_measurements,
    (SELECT max(run_id) FROM runs) AS last_run,
    (SELECT arg_max(started_at, run_id)::DATE FROM runs) AS last_run_day
FROM scoped
WHERE NOT is_retracted
