//! Control of a thread's life and of launches, and PTX that the program states itself.

use super::attributes::{CANCEL_QUERY, GRID_ACTION, REGISTER_ACTION};
use super::instruction::Instruction;
use super::recipe::{Recipe, Select, Selected, when};
use super::{BARE, Nvvm, assembly, key};
use crate::convert::{Lower, Stage};
use crate::ir::Type;
use crate::ir::def::Kind::{self, Enum, Int};
use crate::ir::def::{op, ops, optional, required, unit};
use crate::verify::require;

ops! {
    "nvvm." as pub(super) Nvvm;

    Exit "exit" = BARE;
    Breakpoint "breakpoint" = BARE.by(&Select(|_| Ok(Recipe::debug_trap())));
    Sleep "nanosleep" = op("duration=i32 ->").format("{attrs} $duration");
    MonitorEvent "pmevent" = op("->").format("{attrs} {?id = @eventId} {?mask = @maskedEventId}")
        .with(&[optional(key::MASKED_EVENT_ID, Int(16)), optional(key::EVENT_ID, Int(32))]).by(&Select(monitor_event));
    SetMaxRegisters "setmaxregister" = op("->").format("@action @regCount {attrs}")
        .with(&[required(key::REG_COUNT, Int(32)), required(key::ACTION, Enum(&REGISTER_ACTION))])
        .by(&Select(set_max_registers));

    GridDependency "griddepcontrol" = op("->").format("@kind {attrs}").with(&[required(key::KIND, Enum(&GRID_ACTION))])
        .by(&Select(|op| Ok(op.calls(format!("griddepcontrol.{}", op.case(key::KIND).replace('_', "."))))));
    TryCancel "clusterlaunchcontrol.try.cancel" = op("smemAddress=!llvm.ptr<3>, mbarrier=!llvm.ptr<3> ->")
        .format("{?multicast@multicast,} $smemAddress, $mbarrier {attrs}").with(&[unit(key::MULTICAST)])
        .by(&Select(try_cancel));
    QueryCancel "clusterlaunchcontrol.query.cancel" = op("try_cancel_response=i128 -> res=i1|i32")
        .format("query = @query_type, $try_cancel_response {attrs} : %res")
        .with(&[required(key::QUERY_TYPE, Enum(&CANCEL_QUERY))]).by(&Select(query_cancel));

    InlinePtx "inline_ptx" = op("readOnlyArgs=any*, readWriteArgs=any*, predicate=i1? -> writeOnlyArgs=any*").sized()
        .format("@ptxCode {?ro($readOnlyArgs : %readOnlyArgs)} {?rw($readWriteArgs : %readWriteArgs)}\
            {?, predicate = $predicate} {attrs} {?-> %writeOnlyArgs}")
        .with(&[required(key::PTX_CODE, Kind::String)]).on(&Lower(Stage::Export, assembly::inline_ptx));
}

fn monitor_event(op: Instruction<'_>) -> Selected {
    let mask = match (op.int_attr(key::EVENT_ID), op.int_attr(key::MASKED_EVENT_ID)) {
        (Some(id @ 0..16), None) => 1 << id,
        (Some(id), None) => return Err(format!("needs an id from 0 to 15, not {id}")),
        (None, Some(mask)) => mask,
        _ => return Err("needs either an id or a mask".into()),
    };
    Ok(op.calls("pm.event.mask").int(Type::I16, mask))
}

fn set_max_registers(op: Instruction<'_>) -> Selected {
    let (count, change) = (op.number(key::REG_COUNT), if op.case(key::ACTION) == "increase" { "inc" } else { "dec" });
    require!((24..=256).contains(&count) && count % 8 == 0, "needs a multiple of 8 from 24 to 256, not {count}");
    Ok(op.calls(format!("setmaxnreg.{change}.sync.aligned.u32")).int(Type::I32, count))
}

fn try_cancel(op: Instruction<'_>) -> Selected {
    let multicast = when(op.is_set(key::MULTICAST), ".multicast");
    Ok(op.calls(format!("clusterlaunchcontrol.try_cancel.async{multicast}.shared")))
}

fn query_cancel(op: Instruction<'_>) -> Selected {
    let query = op.case(key::QUERY_TYPE);
    op.require_result(if query == "is_canceled" { Type::I1 } else { Type::I32 })?;
    Ok(op.calls(format!("clusterlaunchcontrol.query_cancel.{}", query.replace("cta_id_", "ctaid."))))
}
