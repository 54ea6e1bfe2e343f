WITH $records,
votes AS (
    SELECT domain, family, year, paper_id, median(success_rate) AS vote
    FROM records
    WHERE success_rate IS NOT NULL AND year IS NOT NULL AND mode = 'digital'
    GROUP BY domain, family, year, paper_id
)
SELECT
    domain, family, year,
    $rates
FROM votes AS v
GROUP BY domain, family, year
ORDER BY domain, family, year
