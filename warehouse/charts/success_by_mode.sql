WITH $records,
votes AS (
    SELECT domain, mode, paper_id, median(success_rate) AS vote, list(DISTINCT family) AS families
    FROM records
    WHERE success_rate IS NOT NULL
    GROUP BY domain, mode, paper_id
)
SELECT
    domain, mode,
    list_unique(flatten(list(families))) AS n_families,
    $rates
FROM votes AS v
GROUP BY domain, mode
ORDER BY domain, mode
