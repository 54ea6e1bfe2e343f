WITH $records
SELECT
    domain,
    count(DISTINCT paper_id) FILTER (mode = 'physical') AS n_papers,
    count(DISTINCT paper_id) AS n_total,
    round(n_papers / n_total, 6) AS share
FROM records
GROUP BY domain
ORDER BY domain
