use oncotune_optimizers::*;

#[test]
fn every_default_keeps_the_contract() {
    for name in Plan::NAMES {
        contract::check(Plan::named(name).unwrap()).unwrap();
    }
}

#[test]
fn every_preset_and_strategy_keeps_the_contract() {
    for name in ["de", "ga", "pso", "sa"] {
        contract::check(Plan::paper(name, Paper::Myeloid).unwrap()).unwrap();
    }
    for name in ["firefly", "ga", "pso"] {
        contract::check(Plan::paper(name, Paper::Tnbc).unwrap()).unwrap();
    }
    contract::check(DifferentialEvolution::new().strategy(Strategy::Best)).unwrap();
}
